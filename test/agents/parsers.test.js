import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { classify } from '../../src/agents/acp/failures.ts';
import { Updates } from '../../src/agents/acp/updates.ts';
import { openWire } from '../../src/agents/acp/wire.ts';
import { resolveMcpServers } from '../../src/agents/mcp.ts';
import { readOutbox } from '../../src/agents/outbox.ts';
import { readScript } from '../../src/agents/script-file.ts';
import { Secrets } from '../../src/base/secrets.ts';
import { tempFolder } from '../support/repos.js';

const FEW = { seed: 1, numRuns: 20 };
const prose = fc.stringMatching(/^[A-Zé]([a-z #:*'"$-]{0,20}[.?])?$/);

test('an outbox gives each note as it was written, in any letter case, with any mark, newline or colour', async () => {
  const names = { giveUp: 'give-up.md', question: 'question.md', split: 'split.md', summary: 'summary.md' };
  const notes = fc.dictionary(fc.constantFrom(...Object.keys(names)), fc.array(prose, { minLength: 1 }));
  const saved = fc.constantFrom(
    (lines) => lines.join('\n'),
    (lines) => `\uFEFF${lines.join('\r\n')}\r\n`,
    (lines) => `\n\u001B[1m${lines.join('\n')}\u001B[0m`,
  );
  const isRead = async (written, save, isUpper) => {
    const onHost = tempFolder();
    mkdirSync(join(onHost, 'outbox'));
    for (const [key, lines] of Object.entries(written))
      writeFileSync(join(onHost, 'outbox', isUpper ? names[key].toUpperCase() : names[key]), save(lines));
    const expected = Object.fromEntries(Object.entries(written).map(([key, lines]) => [key, lines.join('\n')]));
    expect(await readOutbox({ exchange: { onHost } }, new Secrets())).toEqual({ ...expected, findings: [] });
  };
  await fc.assert(fc.asyncProperty(notes, saved, fc.boolean(), isRead), FEW);
});

test('a script gives the same attempts as YAML or JSON, bare or under its key', async () => {
  const files = fc.dictionary(fc.stringMatching(/^src\/\w{1,6}\.js$/), fc.option(fc.string()));
  const steps = fc.array(fc.record({ files, say: prose }), { minLength: 1, maxLength: 3 });
  const file = join(tempFolder(), 'script.yaml');
  const isRead = async (attempts, write, isBare) => {
    writeFileSync(file, write(isBare ? attempts : { attempts }));
    expect(await readScript(file)).toEqual(attempts);
  };
  await fc.assert(fc.asyncProperty(steps, fc.constantFrom(stringify, JSON.stringify), fc.boolean(), isRead), FEW);
});

test('ACP’s messages and an agent’s other lines are told apart, wherever the stream is cut', () => {
  const line = fc.oneof(
    fc.record({ params: fc.string({ unit: 'grapheme' }) }),
    fc.record({ noise: fc.oneof(prose, fc.constantFrom('{"jsonrpc"', '{"a":1}', '{"jsonrpc":"2.0","id":7}')) }),
  );
  const isSorted = (lines, size) => {
    const text = lines.map(({ noise, params }) => noise ?? JSON.stringify({ jsonrpc: '2.0', method: 'm', params }));
    const [heard, noises, inputs] = [[], [], []];
    const session = { sink: () => ({ write: (piece) => noises.push(piece) }), listen: (_, sink) => inputs.push(sink) };
    openWire({ stdout: new PassThrough() }, session, (_method, params) => heard.push(params));
    for (const piece of text.join('\n').match(new RegExp(`[^]{1,${size}}`, 'g')) ?? []) inputs[0].write(piece);
    inputs[0].end();
    expect(heard).toEqual(lines.flatMap(({ params }) => params ?? []));
    expect(noises.join('')).toBe(lines.map(({ noise }) => (noise ? `${noise}\n` : '')).join(''));
  };
  fc.assert(fc.property(fc.array(line), fc.integer({ min: 1, max: 90 }), isSorted), FEW);
});

test('no words of an error make it a usage limit or a bad login, and none hide one', () => {
  const words = fc.array(fc.constantFrom('429', '401', 'rate_limit', 'authentication_failed', 'API_KEY_INVALID'));
  const kinds = fc.constantFrom([-32_603, 'failed'], [429, 'limited'], [401, 'unusable']);
  const holds = (said, [code, kind]) => classify({ code, message: said.join(' '), data: said }, '', 0).kind === kind;
  expect(fc.check(fc.property(words, kinds, holds), FEW).counterexample).toBeNull();
});

test('a server’s variables are filled in once, and what they hold stays text', () => {
  const value = fc.oneof(fc.string(), fc.constantFrom('${OTHER}', '$&', '$1'));
  const isFilled = (before, set, fallback) => {
    const env = { A: `${before}\${SET:-${fallback}}/\${UNSET:-${fallback}}` };
    const { byName } = resolveMcpServers({ s: { command: '/s', env } }, { env: { SET: set } }, new Secrets());
    expect(byName.s.env.A).toBe(`${before}${set || fallback}/${fallback}`);
  };
  fc.assert(fc.property(prose, value, prose, isFilled), FEW);
});

test('the password in any URL is a secret, and its host is none', () => {
  const password = fc.stringMatching(/^[\w%:+!-]{12,30}$/);
  const isHidden = (scheme, user, word, host) => {
    const secrets = new Secrets();
    secrets.addNamedIn({ DATABASE: `${scheme}://${user}:${word}@${host}/a` });
    expect(secrets.redact(`${word} at ${host}`)).toBe(`[redacted] at ${host}`);
  };
  const [schemes, users] = [fc.constantFrom('postgres', 'mongodb+srv'), fc.constantFrom('', 'app')];
  fc.assert(fc.property(schemes, users, password, fc.domain(), isHidden), FEW);
});

test('among any other updates, an agent’s words are kept in order, and its cost is the highest in dollars', () => {
  const said = prose.map((text) => ({ sessionUpdate: 'agent_message_chunk', content: { text } }));
  const cost = fc.record({ currency: fc.constantFrom('USD', 'usd', 'EUR'), amount: fc.nat(50) });
  const spent = cost.map((each) => ({ sessionUpdate: 'usage_update', cost: each }));
  const holds = (sent) => {
    const heard = { words: '', noise: '' };
    const usage = {};
    const sink = (kind) => ({ write: (text) => (heard[kind] += text) });
    const updates = new Updates({ usage, sink, spend: (more) => Object.assign(usage, more), act() {} });
    for (const { update } of sent) updates.receive(update);
    const meant = sent.filter(({ isMeant }) => isMeant).map(({ update }) => update);
    const dollars = meant.flatMap((update) => (/usd/i.test(update.cost?.currency) ? update.cost.amount : []));
    expect(heard.words).toBe(meant.map(({ content }) => content?.text ?? '').join(''));
    expect(usage.usd ?? 0).toBe(Math.max(0, ...dollars));
  };
  const message = fc.oneof(
    fc.oneof(said, spent).map((update) => ({ update, isMeant: true })),
    fc.jsonValue({ maxDepth: 2 }).map((update) => ({ update, isMeant: false })),
  );
  fc.assert(fc.property(fc.array(message), holds), FEW);
});
