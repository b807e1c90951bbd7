import { expect, test } from 'vitest';
import { errorBar, mean, wilsonInterval } from '../../src/base/statistics.ts';

test('the error bar is that of Student’s t, and absent for one value', () => {
  expect(mean([2, 4, 9])).toBe(5);
  expect(errorBar([2, 4, 9])).toBeCloseTo(8.957, 2);
  expect(errorBar(Array.from({ length: 30 }, (_, index) => index))).toBeCloseTo(3.287, 1);
  expect(errorBar([1])).toBeNull();
});

test('a rate’s interval stays wide for few trials, and within 0 and 1', () => {
  expect(wilsonInterval(8, 10)).toEqual({ low: expect.closeTo(0.49, 2), high: expect.closeTo(0.943, 2) });
  expect(wilsonInterval(3, 3)).toEqual({ low: expect.closeTo(0.438, 2), high: 1 });
  expect(wilsonInterval(0, 3)).toEqual({ low: 0, high: expect.closeTo(0.562, 2) });
  expect(wilsonInterval(0, 0)).toEqual({ low: 0, high: 1 });
});
