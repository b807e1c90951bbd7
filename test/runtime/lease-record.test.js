import fc from 'fast-check';
import { expect, test } from 'vitest';
import { draftLease, readLease } from '../../src/runtime/lease-record.ts';

test('a lease reads back whatever it holds, and one that is cut short is damage and never free', async () => {
  const property = fc.asyncProperty(fc.nat(), fc.string({ unit: 'binary' }), fc.nat(), async (epoch, text, cut) => {
    // The message stands in for its commit.
    const refs = { writeMessage: async (message) => message, readMessage: async (_ref, message) => ({ message }) };
    const read = (message) => readLease({ ref: 'lease', refs: { ...refs, read: async () => message } });
    const { commit, record } = await draftLease({ name: 'job', refs }, { epoch, pending: [], data: `\n\n${text}` });
    expect((await read(commit)).record).toMatchObject(record);
    await expect(read(commit.slice(0, cut % (commit.length - 1)))).rejects.toMatchObject({ code: 'state-damaged' });
  });
  await fc.assert(property, { seed: 1 });
});
