import { createPrivateKey } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { auditChain } from '../../src/receipts/audit.ts';
import { PREDICATE_TYPE, hashOf, linesOf } from '../../src/receipts/chain.ts';
import { openEnvelope, signStatement } from '../../src/receipts/envelope.ts';
import { parsePublicKey, publicLine } from '../../src/receipts/keys.ts';

const ED25519_HEADER = Buffer.from('302e020100300506032b657004220420', 'hex');
const keys = fc
  .uint8Array({ minLength: 32, maxLength: 32 })
  .map((seed) => createPrivateKey({ key: Buffer.concat([ED25519_HEADER, seed]), format: 'der', type: 'pkcs8' }));
const trusting = (key) => [parsePublicKey(` ${publicLine(key)}\r\n`)];

test('an envelope opens under its key’s line to what was signed, and no edit opens to anything else', () => {
  const edits = fc.tuple(fc.nat(), fc.string({ maxLength: 2 }));
  const property = fc.property(keys, fc.string({ unit: 'grapheme' }), edits, (key, text, [place, typed]) => {
    const [line, signed] = [signStatement({ text }, key), { statement: { text }, key: publicLine(key) }];
    expect(openEnvelope(line, trusting(key))).toEqual(signed);
    const at = place % line.length;
    const edited = openEnvelope(line.slice(0, at) + typed + line.slice(at + 1), trusting(key));
    expect([signed, { fault: 'edited' }, { fault: 'forged' }]).toContainEqual(edited);
  });
  fc.assert(property, { seed: 1 });
});

test('a chain is intact with either line end, and only with all its receipts in their order', () => {
  const orders = fc.oneof(fc.constant([0, 1, 2]), fc.array(fc.nat(2), { maxLength: 4 }));
  const property = fc.property(keys, orders, fc.constantFrom('\n', '\r\n'), (key, order, end) => {
    const lines = [];
    for (const kind of ['verdict', 'decision', 'seal']) {
      const predicate = { kind, run: 'a', index: lines.length + 1, previous: lines[0] ? hashOf(lines.at(-1)) : null };
      lines.push(signStatement({ predicateType: PREDICATE_TYPE, predicate }, key));
    }
    const stored = linesOf(order.map((at) => lines[at] + end).join(''), 'chain');
    expect(auditChain(stored, trusting(key), { isSealed: true }).intact).toBe(order.join() === '0,1,2');
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
