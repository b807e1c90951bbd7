import type { Host } from '../base/host.ts';
import { dropUnstorable } from '../sandbox/room.ts';
import type { Ending, Turn, TurnResult } from './agent.ts';
import { vendorsOf } from './catalogue.ts';
import { unusableFor } from './errors.ts';
import { lendLogin, readLogin, type Login } from './login.ts';
import { resolveMcpServers, type McpServers } from './mcp.ts';
import { emptyOutbox, readOutbox } from './outbox.ts';
import { Secrets } from '../base/secrets.ts';
import { Session, type Access } from './session.ts';
import { sweepOnDeath } from './sweeper.ts';

/** What sets one kind of agent apart. */
export interface Driver {
  /** Those that it starts. A vendor's program brings that vendor's login with it. */
  readonly programs: readonly string[];
  drive(session: Session, access: Access, mcpServers: McpServers['byName']): Promise<Ending>;
}

/** What is the same for every kind of agent: the login, the watch over its processes, and the outbox. */
export async function takeTurn(driver: Driver, host: Host, turn: Turn): Promise<TurnResult> {
  const secrets = new Secrets();
  secrets.addNamedIn(host.env);
  secrets.add(turn.workspace.secrets.values);
  await emptyOutbox(turn.workspace);
  const session = new Session(turn, host, secrets);
  let dismissSweeper: (() => void) | undefined;
  let login: Login | undefined;
  let ending: Ending;
  try {
    // The login and the MCP servers' tokens lie in these. The edits, which a crash must not lose, do not.
    dismissSweeper = await sweepOnDeath([turn.workspace.home.onHost, turn.workspace.exchange.onHost]);
    const mcp = resolveMcpServers(turn.mcpServers, host, secrets);
    login = await lendLogin(vendorsOf(driver.programs), host, turn.workspace.home.onHost, secrets);
    const programs = [...driver.programs, ...mcp.programs];
    const hosts = [...login.hosts, ...mcp.hosts, ...turn.hosts];
    const own = await driver.drive(session, { env: login.env, programs, hosts }, mcp.byName);
    ending = session.stoppedAs ?? own;
  } catch (error) {
    ending = session.stoppedAs ?? unusableFor(error);
  } finally {
    await session
      .close()
      .finally(() => login?.takeBack())
      .finally(dismissSweeper);
  }
  if (ending.kind === 'unusable' && ending.code === 'disk-full') await dropUnstorable(turn.workspace.fork);
  return {
    ending: 'message' in ending ? { ...ending, message: session.redact(ending.message) } : ending,
    usage: session.usage,
    outbox: await readOutbox(turn.workspace, secrets),
    lastWords: session.redact(session.lastWords),
    keys: secrets.keys,
  };
}

/** Finds the secrets as a turn does, and starts nothing. Where that fails it throws, so that the edits wait. */
export async function lentKeys(driver: Driver, host: Host, mcpServers: Turn['mcpServers']): Promise<string[]> {
  const secrets = new Secrets();
  secrets.addNamedIn(host.env);
  resolveMcpServers(mcpServers, host, secrets);
  await readLogin(vendorsOf(driver.programs), host, secrets);
  return secrets.keys;
}
