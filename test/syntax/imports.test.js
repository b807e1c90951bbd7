import { expect, test } from 'vitest';
import { importedPaths } from '../../src/verify/syntax/imports.ts';
import { parse } from '../../src/verify/syntax/parse.ts';

test.for([
  [
    'test/a.test.ts',
    "import a from '../src/a.js'; import 'vitest'; const b = require('..'); await import('../src/c');",
    ['src/a.ts', 'index.js', 'src/c/index.ts'],
    ['src/d.ts'],
  ],
  [
    'tests/test_a.py',
    'import os\nfrom pkg import a\nfrom .helpers import b',
    ['src/pkg/__init__.py', 'src/pkg/a.py', 'tests/helpers.py'],
    ['src/pkg/c.py'],
  ],
  [
    'a/a_test.go',
    'package a\nimport ("fmt"; "example.com/m/b")',
    ['a/a.go', 'b/b.go'],
    ['go.mod', 'fmt/c.go', 'a/b_test.go'],
  ],
  ['tests/a.rs', 'use std::fmt; use pkg::{a::f, g};', ['src/a.rs', 'src/lib.rs'], ['Cargo.toml', 'src/fmt.rs']],
  [
    'src/test/java/p/ATest.java',
    'package p; import static q.B.f; class ATest { A a; }',
    ['src/main/java/p/A.java', 'src/main/java/q/B.java'],
    ['src/main/java/p/C.java'],
  ],
])('%s leads to the files that it imports', async ([path, text, imported, others]) => {
  const paths = new Set([path, imported, others].flat());
  const found = importedPaths(await parse(path, text), paths);
  expect(found.toSorted()).toEqual(imported.toSorted());
});
