import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from '../base/files.ts';
import type { Host } from '../base/host.ts';
import { missingProgram, programsOf } from './shell.ts';
import type { Driver } from './turn.ts';

const MCP_FILE = 'mcp.json';

/** Any shell command, with the briefing on its standard input. */
export function commandDriver(command: string, host: Host): Driver {
  return {
    programs: programsOf(command, host),
    async drive(session, access, mcpServers) {
      const { workspace, briefing } = session.turn;
      const mcpFile = join(workspace.exchange.onHost, MCP_FILE);
      const env = { ...access.env, RATCHET_MCP_CONFIG: join(workspace.exchange.inside, MCP_FILE) };
      await writeFile(mcpFile, JSON.stringify({ mcpServers }), { mode: 0o600, flag: 'wx' });
      const status = await session
        .run(['/bin/sh', '-c', command], { ...access, env }, briefing)
        // It may hold tokens.
        .finally(() => removeFolder(mcpFile));
      if (status === 0) return { kind: 'finished' };
      const missing = await missingProgram(session, access, status, session.lastWords);
      return missing ?? { kind: 'failed', message: `the agent’s command exited with status ${status}` };
    },
  };
}
