import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { SOUND, verdictOn } from '../support/maths.js';

/** A test that asks a server whether to pass. `answers` gives each side's results in turn; after them it passes. */
async function verdictWith(answers) {
  const server = createServer(({ url }, response) => response.end(answers[url.slice(1)].shift() ?? 'pass')).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  onTestFinished(() => server.close());
  const host = `127.0.0.1:${server.address().port}`;
  const files = {
    ...SOUND,
    'ratchet.yaml': `checks:\n  test: { run: node --test, network: "${host}" }\n`,
    'side.json': '"base"',
    'test/weather.test.js': `require('node:test').test('weather', async () => {
      const answer = await fetch('http://${host}/' + require('../side.json'));
      require('node:assert').ok((await answer.text()) === 'pass');
    });`,
  };
  const { outcome, findings } = await verdictOn(files, { 'side.json': '"candidate"' });
  return [outcome, ...findings.map(({ rule }) => rule)];
}

test('a test that fails once, and never again, is reported as flaky and costs nothing', async () => {
  expect(await verdictWith({ base: [], candidate: ['fail'] })).toEqual(['green', 'test_flaky']);
});

test('a test that wavers on both sides is flaky', async () => {
  expect(await verdictWith({ base: ['pass', 'fail'], candidate: ['fail', 'fail'] })).toEqual(['green', 'test_flaky']);
});

test('a test that wavers only on the candidate goes to a person', async () => {
  expect(await verdictWith({ base: [], candidate: ['fail', 'pass', 'fail'] })).toEqual(['review', 'test_flaky']);
});

test('a test that fails only among the others has regressed', async () => {
  expect(await verdictWith({ base: [], candidate: ['fail', 'pass', 'pass', 'pass', 'fail'] })).toEqual([
    'regressed',
    'test_regressed',
  ]);
});
