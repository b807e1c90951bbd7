// Makes a fresh clone ready: packages, the build and the sandbox. With --full, also the heavy real parts.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { aptInstall, hasProgram, run } from './install.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const installed = 'node_modules/.package-lock.json';
if (!existsSync(installed) || statSync(installed).mtimeMs < statSync('package-lock.json').mtimeMs) {
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
}
run(process.execPath, ['scripts/build.mjs']);

if (process.platform === 'linux' && !hasProgram('bwrap')) {
  try {
    aptInstall(['bubblewrap']);
  } catch (error) {
    // The demo can go on without a sandbox, and the tests say for themselves that it is missing.
    console.error(`${error.message}\nInstall bubblewrap with your package manager.`);
  }
}

if (process.argv.includes('--full')) {
  for (const script of readdirSync('scripts/full').toSorted()) await import(`./full/${script}`);
}
