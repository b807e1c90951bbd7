import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyCount, portNumber, wholeNumber } from '../../src/cli/flags.ts';

function tried(read, text) {
  try {
    return read(text);
  } catch (error) {
    return error.code === 'commander.invalidArgument' ? 'refused' : error;
  }
}

test.each([
  ['a count', wholeNumber, 1, 1e9],
  ['a count that may be zero', anyCount, 0, Number.MAX_SAFE_INTEGER],
  ['a port', portNumber, 0, 65_535],
])('%s is read exactly where it is in range, and any other text is refused', (_name, read, least, most) => {
  const number = fc.oneof(
    fc.bigInt(-9n, 2n ** 60n),
    fc.bigInt(-1n, 1n).map((by) => BigInt(most) + by),
    fc.bigInt(-1n, 2n),
  );
  const holds = (value, stray) => {
    expect(tried(read, String(value))).toBe(value >= least && value <= most ? Number(value) : 'refused');
    expect(tried(read, `${value}${stray}`)).toBe('refused');
  };
  fc.assert(fc.property(number, fc.constantFrom('.5', 'e1', 'k', ',000', 'x1', '\n'), holds), { seed: 1 });
});
