// Real agents and a scripted model for them. RATCHET_ALL_AGENTS=1 adds the other three, which take another gigabyte.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { inTools, npmInstall, run } from '../install.mjs';

npmInstall('agents', {
  '@agentclientprotocol/claude-agent-acp': '0.117.1',
  '@copilotkit/aimock': '1.44.0',
  '@google/gemini-cli': '0.72.0',
});

if (process.env.RATCHET_ALL_AGENTS) {
  const packages = {
    '@agentclientprotocol/codex-acp': '2.14.1',
    '@github/copilot': '1.0.102',
    'opencode-ai': '1.19.5',
  };
  // OpenCode's script puts its binary in place.
  npmInstall('more-agents', packages, ['opencode-ai']);
  // Codex's adapter needs Node 22.
  if (!existsSync(join(inTools('node22'), 'bin/node'))) {
    run('micromamba', ['create', '--yes', '--quiet', '--prefix', inTools('node22'), '-c', 'conda-forge', 'nodejs=22']);
  }
}
