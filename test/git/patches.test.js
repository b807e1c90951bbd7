import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyPatch } from '../../src/git/diffs.ts';
import { readingsOf } from '../../src/git/patch-readings.ts';
import { openRepository } from '../../src/git/repository.ts';
import { makeRepo } from '../support/repos.js';

const BASE = { 'src/a.js': 'moved\n', 'src/b.js': 'one\né\n\n', 'dos.txt': 'one\r\n' };
const crlf = (text) => text.replaceAll('\n', '\r\n');

async function changed(changes, base = BASE) {
  const made = makeRepo(base);
  const head = made.commit(changes);
  const repo = await openRepository(made.root, made.env);
  return {
    tree: made.git('rev-parse', `${head}^{tree}`),
    diff: (...flags) => `${made.git('diff', ...flags, made.base, head)}\n`,
    mail: (...flags) => made.git('format-patch', '--stdout', '-1', ...flags),
    apply: (text) => applyPatch(repo, made.base, Buffer.from(text)),
  };
}

test.for([
  ['a rename and an edit', { 'src/a.js': null, 'src/a2.js': 'moved\n', 'src/b.js': 'two\né\n\n' }],
  ['a new file', { 'src/run.sh': 'true\n' }],
])('%s gives the same tree however the patch was saved', async ([, changes]) => {
  const { tree, diff, mail, apply } = await changed(changes);
  const forms = [diff(), `\uFEFF${diff()}`, crlf(diff()), diff().trimEnd(), diff('--no-prefix'), crlf(mail())];
  for (const form of forms) expect([form, await apply(form)]).toEqual([form, { tree }]);
});

test('a file’s own CRLF endings are kept', async () => {
  const { tree, diff, apply } = await changed({ 'dos.txt': 'one\r\ntwo\r\n', 'z.txt': 'last\n' });
  expect([await apply(diff()), await apply(crlf(diff()))]).toEqual([{ tree }, { tree }]);
});

test.for([
  ['src/a.js.bak', 'src/a.js'],
  ['src/a.js', 'src/a.js.new'],
  ['old/src/a.js', 'new/src/a.js'],
])('`diff -u %s %s` is understood', async ([from, to]) => {
  const { tree, apply } = await changed({ 'src/a.js': 'edited\n' });
  expect(await apply(`--- ${from}\t2020-01-01\n+++ ${to}\t2020-01-02\n@@ -1 +1 @@\n-moved\n+edited\n`)).toEqual({
    tree,
  });
});

test('`diff -u /dev/null FILE` adds the file in its folder', async () => {
  const { tree, apply } = await changed({ 'src/c.js': 'new\n' });
  expect(await apply('--- /dev/null\n+++ src/c.js\n@@ -0,0 +1 @@\n+new\n')).toEqual({ tree });
});

test('a patch’s prefix is found past a header of any length', () => {
  const patch = Buffer.from(`diff --git ${'a '.repeat(2_000_000)}b\ndiff --git a a\n`);
  expect(readingsOf(patch)).toMatchObject([{ flags: ['-p0'] }]);
});

test('any edit gives the same tree, with any amount of context', async () => {
  const lines = fc.array(fc.constantFrom('a\n', 'b\n', ' c\n', '\n', '-- d\n', '@@ e\n'), {
    maxLength: 9,
    size: 'max',
  });
  const texts = fc.sample(lines, { seed: 1, numRuns: 80 }).map((each) => each.join(''));
  const files = (first) => Object.fromEntries(texts.slice(first, first + 40).map((text, at) => [`f${at}`, text]));
  const { tree, diff, mail, apply } = await changed(files(40), files(0));
  for (const form of [diff('-U0'), crlf(diff('-U0')), mail('-U0'), diff('-U1'), diff()])
    expect(await apply(form)).toEqual({ tree });
});

test('lines that a patch without context adds land in their place', async () => {
  const { tree, diff, apply } = await changed({ 'src/b.js': 'one\ntwo\né\n\n' });
  expect(await apply(diff('-U0'))).toEqual({ tree });
});
