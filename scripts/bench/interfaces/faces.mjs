import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { RATCHET, env, execute } from '../measure.mjs';

export const FACES = ['command', 'library', 'mcp', 'dashboard'];

/** Each face makes a call, and gives the answer as text. All but the command are running already. */
export async function openFaces(world) {
  const client = new Client({ name: 'bench', version: '1' });
  const server = { command: process.execPath, args: [RATCHET, 'mcp'], cwd: world.repo, env };
  await client.connect(new StdioClientTransport(server));
  const dashboard = await startDashboard(world.repo);
  return {
    command: ({ command, exit, input }) =>
      execute(world.repo, [process.execPath, RATCHET, ...command], exit, { input }).stdout,
    library: ({ library }) => world.call(...library).then(JSON.stringify),
    async mcp({ mcp: [name, input = {}] }) {
      const { isError, content } = await client.callTool({ name, arguments: input });
      if (isError) throw new Error(JSON.stringify(content));
      return content[0].text;
    },
    async dashboard({ dashboard: request, isStart }) {
      if (!isStart) return dashboard.ask(...request);
      const started = await startDashboard(world.repo);
      return started.ask(...request).finally(started.close);
    },
    close: () => client.close().finally(dashboard.close),
  };
}

async function startDashboard(cwd) {
  const server = spawn(process.execPath, [RATCHET, 'dashboard', '--port=0'], { cwd, env });
  const url = new URL(String((await once(server.stdout, 'data'))[0]));
  // The server drops an idle connection, which this process does not see while it waits for a command.
  const headers = { authorization: `Bearer ${url.searchParams.get('token')}`, origin: url.origin, connection: 'close' };
  return {
    async ask(path, body) {
      const post = body && { method: 'POST', body: JSON.stringify(body) };
      const answer = await fetch(new URL(`/api/${path}`, url), { headers, ...post });
      if (!answer.ok) throw new Error(`${path}: ${await answer.text()}`);
      return answer.text();
    },
    close: () => server.kill(),
  };
}
