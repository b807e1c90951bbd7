import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { randomId } from '../base/digest.ts';
import { clip, shellWord } from '../base/text.ts';
import type { Workspace } from '../sandbox/workspace.ts';

const MAX_CALLS = 50;
const MAX_ANSWER_LENGTH = 20_000;
const ASK =
  'fetch(process.argv[1] + encodeURIComponent(process.argv.slice(2).join(" ")))' +
  '.then(async (answer) => { console.log(await answer.text()); process.exitCode = answer.ok ? 0 : 1; })';

/** A read-only service that runs outside the sandbox, so that its credentials stay there. */
export interface Tool {
  readonly description: string;
  answer(query: string): Promise<string>;
}

export type Tools = Readonly<Record<string, Tool>>;

export interface ServedTools {
  /** For the briefing. */
  readonly instructions: string;
  /** What the sandbox must be let through to. */
  readonly host: string;
  close(): void;
}

/** Offers each tool as a command in the workspace, for one turn. */
export async function serveTools(tools: Tools, workspace: Workspace): Promise<ServedTools> {
  // Other users of the machine can reach the port, but cannot guess the path.
  const routes = Object.entries(tools).map(([name, tool]) => ({ name, tool, prefix: `/${randomId(16)}?q=` }));
  let calls = 0;
  const answer = async (url: string): Promise<string> => {
    const route = routes.find(({ prefix }) => url.startsWith(prefix));
    if (!route) throw new Error('There is no such tool.');
    if (++calls > MAX_CALLS) throw new Error(`A turn may ask ${MAX_CALLS} times.`);
    return clip(await route.tool.answer(decodeURIComponent(url.slice(route.prefix.length))), MAX_ANSWER_LENGTH);
  };
  const server = createServer(({ url = '' }, response) => {
    answer(url).then(
      (text) => response.end(text),
      (error: Error) => response.writeHead(400).end(error.message),
    );
  });
  await mkdir(join(workspace.exchange.onHost, 'tools'));
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const lines = routes.map(async ({ name, tool, prefix }) => {
    const command = [process.execPath, '-e', ASK, '--', `http://${host}${prefix}`].map(shellWord).join(' ');
    await writeFile(join(workspace.exchange.onHost, 'tools', name), `#!/bin/sh\nexec ${command} "$@"\n`, {
      mode: 0o700,
    });
    return `- \`${join(workspace.exchange.inside, 'tools', name)} WORDS\`: ${tool.description}`;
  });
  return {
    instructions: `## Commands that you can ask\n\n${(await Promise.all(lines)).join('\n')}`,
    host,
    close: () => server.close().closeAllConnections(),
  };
}
