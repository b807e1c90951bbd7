import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chooseAgent } from '../../src/agents/choose.ts';
import { describeHost } from '../../src/base/host.ts';
import { agentBench } from '../support/agents.js';
import { tempFolder, writeFiles } from '../support/repos.js';

const change = (from, to) => `--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-${from}\n+${to}\n`;

function script(files, name = Object.keys(files)[0]) {
  const folder = tempFolder();
  writeFiles(folder, files);
  return { scripted: join(folder, name) };
}

test.each([
  ['one patch', { 'fix.patch': change('one', 'two') }],
  ['a patch with no telling name', { fix: `Subject: Fix\n\n${change('one', 'two')}` }],
  ['a mailed patch', { 'fix.diff': change('one', 'two').trim().replaceAll('\n', '\r\n') }],
  ['a patch with wrong line counts', { 'fix.diff': change('one', 'two').replace('-1 +1', '-1,3 +1,4') }],
  ['a patch with no prefixes', { 'fix.diff': change('one', 'two').replace(/ [ab]\//g, ' ') }],
  ['a list of paths', { 's.yaml': '- p/1.patch', 'p/1.patch': change('one', 'two') }],
  ['inline text in JSON', { 's.json': JSON.stringify({ attempts: [change('one', 'two')] }) }],
  ['whole files', { 's.yml': 'attempts:\n  - files: { a.txt: "two\\n" }' }],
])('plays %s', async (_name, files) => {
  const { turn, read } = await agentBench();
  expect((await turn(script(files))).ending).toEqual({ kind: 'finished' });
  expect(await read('a.txt')).toBe('two\n');
});

test.each(['auto', 'copy', 'none'])('applies on top, or else on the base, then gives up (%s)', async (sandbox) => {
  const { turn, read } = await agentBench({ sandbox });
  const added = '--- /dev/null\n+++ b/b.txt\n@@ -0,0 +1 @@\n+new\n';
  const patches = { 'p/1.patch': change('one', 'wrong'), 'p/2.patch': added, 'p/10.patch': change('one', 'right') };
  const choice = script({ ...patches, 'p/README': 'Not a patch.' }, 'p');
  await turn(choice, { attempt: 1 });
  await turn(choice, { attempt: 2 });
  expect([await read('a.txt'), await read('b.txt')]).toEqual(['wrong\n', 'new\n']);
  await turn(choice, { attempt: 3 });
  expect([await read('a.txt'), await read('b.txt')]).toEqual(['right\n', undefined]);
  expect((await turn(choice, { attempt: 4 })).outbox.giveUp).toMatch(/run out after 3 attempts/);
});

test('a patch that fits nowhere fails and keeps the earlier work', async () => {
  const { turn, read } = await agentBench();
  const choice = script({ 's.json': JSON.stringify([change('one', 'two'), change('other', 'three')]) });
  await turn(choice);
  const { ending } = await turn(choice, { attempt: 2 });
  expect(ending).toEqual({ kind: 'failed', message: expect.stringMatching(/does not apply.*a\.txt/s) });
  expect(await read('a.txt')).toBe('two\n');
});

test('writes and removes files, speaks and uses the outbox', async () => {
  const { turn, read } = await agentBench();
  const step = '- files:\n    a.txt: null\n    "d e/b.txt": ""\n  say: Done.\n  outbox: { question.md: Which? }';
  const result = await turn(script({ 's.yaml': step }));
  expect([await read('a.txt'), await read('d e/b.txt')]).toEqual([undefined, '']);
  expect(result).toMatchObject({ lastWords: 'Done.', outbox: { question: 'Which?' } });
});

test.each([
  [{ other: '' }, 's.yaml', /no such file/],
  [{ 's.yaml': '[]' }, undefined, /holds no attempts/],
  [{ 's.txt': 'hello' }, undefined, /no patch and no list/],
  [{ 's.patch': 'hello' }, undefined, /not a patch/],
  [{ 's.yaml': '- say: a\n- pach: x' }, undefined, /s\.yaml:2 has the unknown key/],
  [{ 's.yaml': '- [' }, undefined, /not valid YAML/],
  [{ 's.yaml': '- gone.patch' }, undefined, /gone\.patch: there is no such file/],
  [{ 's.yaml': '- files: { ../x: a }' }, undefined, /names "\.\.\/x"/],
  [{ 's.yaml': '- outbox: { ../x.md: a }' }, undefined, /outbox/],
])('refuses the script %j before any turn', async (files, name, message) => {
  const refusal = chooseAgent([script(files, name)], describeHost({ env: {} }));
  await expect(refusal).rejects.toMatchObject({ name: 'RatchetError', message: expect.stringMatching(message) });
});
