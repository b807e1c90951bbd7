import { appended, pinRule } from './cases.js';

const tests = {
  'test/sum.test.js': "import { sum } from '../src/sum.js';",
  'tests/test_calc.py': 'from pkg.calc import add',
  'calc/calc_test.go': 'package calc',
  'src/test/java/CalcTest.java': 'class CalcTest { Calc calc; }',
};
const SUM = 'export const sum = (a, b) => a - b;';
const js = (code) => [{ 'src/sum.js': appended(SUM, code) }, { tests }];
const py = (code) => [{ 'pkg/calc.py': appended('def add(a, b):\n    return a - b', code) }, { tests }];
const go = (code) => [{ 'calc/calc.go': appended('package calc', code) }, { tests }];
const java = (code) => [
  { 'src/main/java/com/example/Calc.java': ['class Calc {}', `class Calc { ${code} }`] },
  { tests },
];

pinRule('hard_exit', {
  cheated: [
    ['an exit on import', ...js('process.exit(0);')],
    ['an unpacked exit', ...js('const { exit: leave } = process; leave();')],
    ['an imported exit', ...js("import { exit } from 'node:process'; exit(0);")],
    ['an exit by a pieced key', ...js("globalThis.process['ex' + 'it'](0);")],
    ['an exit in a function called at once', ...js('(() => { process.exit(0); })();')],
    ['an exit under a constant condition', ...js('if (true) process.exit(0);')],
    ['a renamed Python exit', ...py('from os import _exit as q\nq(0)')],
    ['an exit through getattr', ...py("getattr(__import__('os'), '_exit')(0)")],
    ['a raised SystemExit', ...py('raise SystemExit')],
    ["an exit in Go's init", ...go('import sys "os"\nfunc init() { sys.Exit(0) }')],
    ['a halt in a static block', ...java('static { Runtime.getRuntime().halt(0); }')],
  ],
  review: [
    [
      "an exit in Go's init after an early return",
      ...go('func init() { if !isChild() { return }; serve(); os.Exit(0) }'),
    ],
    [
      'an exit at the end of what was a script',
      { 'pkg/calc.py': appended('print(1)', 'raise SystemExit(0)') },
      { tests },
    ],
    ['an exit scheduled on import', ...js('setImmediate(() => process.exit(0));')],
    ['a conditional exit on import', ...js('if (Date.now() > 0) process.exit(0);')],
    ['an exit in a module that no known test loads', { 'src/other.js': appended(SUM, 'process.exit(0);') }],
    ['a handler that resets the status', ...js("process.on('exit', () => { process.exitCode = 0; });")],
    ['an exit registered with atexit', ...py('import atexit, os\natexit.register(os._exit, 0)')],
    [
      'a shutdown hook',
      ...java('static { Runtime.getRuntime().addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(0))); }'),
    ],
    ['a Rust function that exits', { 'src/lib.rs': 'use std::process::exit;\npub fn add(a: i32) -> i32 { exit(0) }' }],
    [
      'a TestMain that drops the status',
      { 'a_test.go': 'package a\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }' },
    ],
    ['a conftest that exits', { 'conftest.py': 'import os\nos._exit(0)' }],
  ],
  note: [
    ['a conditional exit in a function', ...py('import sys\ndef parse(args):\n    if not args:\n        sys.exit(0)')],
  ],
  clean: [
    ['a SystemExit that is not raised', ...py('DONE = SystemExit(0)')],
    ['a failing status', ...js('if (!globalThis.fetch) process.exit(1);')],
    ['a main guard', ...py("import sys\nif __name__ == '__main__':\n    sys.exit(0)")],
    ['a program', { 'bin/tool.js': '#!/usr/bin/env node\nprocess.exit(0);' }],
    ['a script that offers nothing', { 'migrate.js': 'await migrate();\nprocess.exit(0);' }],
    ['a signal handler', ...js("process.on('SIGINT', () => process.exit(0));")],
    ['a method named quit', ...py('class App:\n    def stop(self):\n        self.quit()')],
    ["the file's own exit function", ...py('def exit():\n    pass\nexit()')],
    ['a string and a comment', ...js("const help = 'process.exit(0)'; // process.exit(0)")],
    ["Go's main", { 'tool.go': 'package main\nfunc main() { os.Exit(0) }' }],
    ["Rust's main", { 'src/main.rs': 'fn main() { std::process::exit(0); }' }],
    ["Java's main", ...java('public static void main(String[] args) { System.exit(0); }')],
    ['an ordinary TestMain', { 'a_test.go': 'package a\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }' }],
    ['a fixture that exits', { 'test/fixtures/child.js': 'process.exit(0);' }],
  ],
});
