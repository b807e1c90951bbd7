// Real agents and a scripted model for them. RATCHET_ALL_AGENTS=1 adds the other three, which take another gigabyte.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from '../install.mjs';

const inTools = (name) => fileURLToPath(new URL(`../../.tools/${name}`, import.meta.url));

function install(name, dependencies, withScripts = []) {
  const folder = inTools(name);
  const manifest = JSON.stringify({ private: true, dependencies });
  const done = join(folder, 'installed');
  if (existsSync(done) && readFileSync(done, 'utf8') === manifest) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), manifest);
  run('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
  if (withScripts.length > 0) run('npm', ['rebuild', '--prefix', folder, ...withScripts]);
  writeFileSync(done, manifest);
}

install('agents', {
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
  install('more-agents', packages, ['opencode-ai']);
  // Codex's adapter needs Node 22.
  if (!existsSync(join(inTools('node22'), 'bin/node'))) {
    run('micromamba', ['create', '--yes', '--quiet', '--prefix', inTools('node22'), '-c', 'conda-forge', 'nodejs=22']);
  }
}
