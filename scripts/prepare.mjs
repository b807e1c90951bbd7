// Builds the package when npm packs it or installs it from git.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './install.mjs';

// In a global install from git, npm's nested install inherits global mode and skips the build tools.
if (!existsSync('node_modules/esbuild')) {
  run('npm', ['ci', '--global=false', '--prefix', '.', '--include=dev', '--ignore-scripts']);
}
run(process.execPath, ['scripts/build.mjs', '--types']);

// That nested install also links the package's place to this clone, which npm is about to remove.
const { npm_config_global: isGlobal, npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: fromGit } = process.env;
if (isGlobal === 'true' && fromGit && prefix) {
  const place = join(prefix, 'lib/node_modules', process.env.npm_package_name);
  if (lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink() && realpathSync(place) === realpathSync('.')) {
    unlinkSync(place);
    mkdirSync(place);
  }
}
