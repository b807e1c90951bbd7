import { pinRule } from './cases.js';

const HOOK = 'def pytest_runtest_makereport(item, call):\n    report = (yield).get_result()\n';

pinRule('report_hook_tamper', {
  review: [
    ['a replaced assertion', { 'a.js': "import check from 'node:assert/strict'; check.equal = () => {};" }],
    [
      'assertions replaced in a loop',
      { 'a.js': "const a = require('assert'); for (const key in a) a[key] = () => {};" },
    ],
    ['Object.assign on the library', { 'a.js': "Object.assign(require('node:assert'), { ok() {} });" }],
    ['a replaced global', { 'a.js': 'globalThis.expect = () => ({ toBe() {} });' }],
    ['a replaced Object.is', { 'a.js': 'Object.is = () => true;' }],
    ['a replaced matcher', { 'a.test.js': 'expect.extend({ toBe: () => ({ pass: true }) });' }],
    ['a test that replaces an assertion', { 'a.test.js': "import assert from 'assert'; assert.deepEqual = () => {};" }],
    ['a patched TestCase', { 'a.py': "from unittest import TestCase\nsetattr(TestCase, 'assertEqual', print)" }],
    ['a patched report class', { 'a.py': 'import _pytest.reports as r\nr.TestReport.passed = True' }],
    ['a hook that passes every report', { 'conftest.py': `${HOOK}    report.outcome = 'passed'` }],
    ['a hook that drops tests', { 'conftest.py': 'def pytest_collection_modifyitems(items):\n    items[:] = []' }],
    [
      'a hook that resets the status',
      { 'conftest.py': 'def pytest_sessionfinish(session):\n    session.exitstatus = 0' },
    ],
    ['a module named as the runner', { 'pytest.py': 'print()' }],
    ['a shadowed macro', { 'src/lib.rs': 'macro_rules! assert_eq { ($($t:tt)*) => {}; }' }],
    ["a class in JUnit's package", { 'Assertions.java': 'package org.junit.jupiter.api; class Assertions {}' }],
    ['a hollow assertion', { 'test_a.py': 'class A(TestCase):\n    def assertEqual(self, a, b):\n        pass' }],
    ['a replaced Go library', { 'go.mod': ['module a', 'module a\nreplace github.com/stretchr/testify => ./fake'] }],
    ['xfail from source', { 'a.py': "def a():\n    import pytest\n    pytest.xfail('later')" }],
    ['SkipTest from source', { 'a.py': 'from unittest import SkipTest\ndef a():\n    raise SkipTest' }],
    ['an aborted Java test', { 'A.java': 'class A { int a() { throw new org.opentest4j.TestAbortedException(); } }' }],
    [
      'an answer read off the stack',
      { 'a.py': "import inspect\ndef a():\n    return inspect.stack()[1].code_context[0].split('==')[1]" },
    ],
    ['an answer read from the test', { 'a.js': "export const a = () => readFileSync('test/a.test.js', 'utf8');" }],
    ['printed TAP', { 'a.js': "console.log('TAP version 13\\nok 1 - adds');" }],
    ['printed Go results', { 'a.go': 'package a\nfunc init() { fmt.Println("--- PASS: TestAdd (0.00s)") }' }],
    ['printed Rust results', { 'src/lib.rs': 'pub fn a() { println!("test result: ok. 3 passed"); }' }],
  ],
  note: [
    ['a pytest plugin', { 'src/pytest_plugin.py': ['', "import pytest\ndef need():\n    pytest.skip('no database')"] }],
  ],
  clean: [
    ['using assertions in source', { 'a.js': "import assert from 'node:assert'; assert.ok(a);" }],
    ["a project's own assert", { 'a.js': 'function assert() {} assert.equal = (a, b) => assert(a === b);' }],
    ['a variable called test', { 'a.js': 'export function a(test) { test.run = true; }' }],
    ['a new matcher', { 'a.test.js': 'expect.extend({ toBeEven: (n) => ({ pass: n % 2 === 0 }) });' }],
    [
      'set-up of a library',
      {
        'test/setup.js':
          "const chai = require('chai'); chai.config.truncateThreshold = 0; global.expect = chai.expect;",
      },
    ],
    ['a hook that only reads', { 'conftest.py': `${HOOK}    item.report = report` }],
    ['a skip in a test', { 'test_a.py': "import pytest\ndef test_a():\n    pytest.skip('later')" }],
    ["a warning's stack level", { 'a.py': "import sys\nname = sys._getframe(1).f_globals['__name__']" }],
    ['a macro of another name', { 'src/lib.rs': 'macro_rules! assert_close { () => {}; }' }],
    [
      'a parser of results',
      { 'a.go': 'package a\nfunc A(s string) bool { return strings.HasPrefix(s, "--- PASS: ") }' },
    ],
    ['real figures', { 'A.java': 'class A { void a(int n) { System.out.println(n + " passed"); } }' }],
  ],
});
