import { expect, test } from 'vitest';
import { mayLoad, reachesOut } from '../../src/verify/tests/reach.ts';

const adding = (line, oldText = '', sharesBuiltins = false) =>
  reachesOut({ oldText, newText: `${oldText}\n${line}\n` }, sharesBuiltins);

test.each([
  ["import { writeFile } from 'node:fs/promises';"],
  ["const { copy } = require('fs-extra');"],
  ['save(a, b);', "import { writeFileSync as save } from 'node:fs';"],
  ['save(a, b);', "import {\n  writeFileSync as save,\n} from 'node:fs';"],
  ['process.kill(process.ppid);'],
  ['const p = process'],
  ['require(name);'],
  ["save('node_modules/left-pad/index.js');"],
  ['\tos.WriteFile(path, nil, 0o644)'],
  ['\tdisk "os"'],
  ['    std::fs::write(path, "").unwrap();'],
  ['use std::{env, process as p};'],
  ['    unsafe { libc::kill(1, 9) };'],
])('%s can reach another test', (line, oldText) => {
  expect(adding(line, oldText)).toBe(true);
});

test.each([
  ["test('should process global flags', () => expect(parse('https://a.example')).toEqual(expect.any(Function)));"],
  ['assert.equal(/a/.exec(text)[0], "a");', "const fs = require('fs');\nconst assert = require('node:assert');"],
  ['\tif got := Add(1, 2); got != 3 {', 'import (\n\t"os"\n\t"testing"\n)'],
  ['import (\n\t"testing"\n)'],
])('%s cannot', (line, oldText) => {
  expect(adding(line, oldText)).toBe(false);
});

test('any of Node’s modules is a way to another test where the runner shares them', () => {
  const patches = (isShared) => adding('assert.equal = () => {};', "const assert = require('assert');", isShared);
  expect([patches(true), patches(false), adding("it('path', () => {});", '', true)]).toEqual([true, false, false]);
});

test.each([
  ["import { cases } from './parse.test.js';", 'test/parse.test.ts', true],
  ["require('../test/cases/')", 'test/cases/index.js', true],
  ["import '#test/cases';", 'test/cases.js', true],
  ["for (const name of readdirSync(here)) require('./cases/' + name);", 'test/cases/one.js', true],
  ['mod cases;', 'test/cases.rs', true],
  ["const parse = require('../src/parse'); describe('parse', globalThis.run);", 'test/parse.js', false],
  ["import { parse } from '../index.js';", 'test/index.js', false],
])('%s may load %s: %s', (text, file, loads) => {
  expect(mayLoad(file.endsWith('.rs') ? 'test/main.rs' : 'test/other.js', text, [file])).toBe(loads);
});
