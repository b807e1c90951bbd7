import { posix } from 'node:path';
import { importsIn } from '../../syntax/import-names.ts';
import { modulePath } from './bindings.ts';
import type { Code } from './code.ts';
import { stringOf } from './literals.ts';
import { LOADER } from './names.ts';

/** The modules that a JavaScript file loads, or the words of a Python file's imports. */
export function importsOf(code: Code): string[] {
  const declared = code
    .all(['import_statement', 'import_from_statement'])
    .flatMap(importsIn)
    .flatMap(({ module, name }) => (code.language === 'python' ? [...module.split('.'), name] : module));
  const called = code.calls().flatMap(({ name, args }) => (LOADER.test(name) ? (stringOf(args[0]) ?? []) : []));
  return [...declared, ...called].map(modulePath);
}

/** Whether running `test` loads `module` directly. */
export function loads(test: Code, module: Code): boolean {
  if (test.language !== module.language) return false;
  const { dir, name } = posix.parse(module.path);
  if (module.language === 'go') return posix.dirname(test.path) === (dir || '.');
  if (module.language === 'java') return test.all(['identifier', 'type_identifier']).some(({ text }) => text === name);
  if (module.language === 'python') return importsOf(test).includes(name === '__init__' ? posix.basename(dir) : name);
  const stem = (path: string): string => path.replace(/\.[cm]?[jt]sx?$/, '').replace(/(^|\/)(index|\.\/?)?$/, '');
  return importsOf(test).some(
    (target) => target.startsWith('.') && stem(posix.join(posix.dirname(test.path), target)) === stem(module.path),
  );
}
