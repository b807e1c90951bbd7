/** How many standard errors hold 95% of a normal distribution. */
const Z_95 = 1.96;

/** Student's t for 95%, by degrees of freedom from 1. */
const T_95 = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** 0 for no values. */
export function mean(values: readonly number[]): number {
  return values.length === 0 ? 0 : values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Half the width of the mean's 95% interval. Null for fewer than two values, which say nothing of their spread. */
export function errorBar(values: readonly number[]): number | null {
  const freedom = values.length - 1;
  if (freedom < 1) return null;
  const centre = mean(values);
  const variance = values.reduce((sum, value) => sum + (value - centre) ** 2, 0) / freedom;
  // Past the table, this is within 0.01 of the exact value.
  const t = T_95[freedom - 1] ?? Z_95 + 2.6 / freedom;
  return t * Math.sqrt(variance / values.length);
}

/** The 95% interval of a rate. Unlike mean and error bar, it stays honest for few trials and for rates of 0 or 1. */
export function wilsonInterval(successes: number, trials: number): Interval {
  if (trials === 0) return { low: 0, high: 1 };
  const square = Z_95 ** 2;
  const centre = (successes + square / 2) / (trials + square);
  const reach = (Z_95 * Math.sqrt((successes * (trials - successes)) / trials + square / 4)) / (trials + square);
  return { low: successes === 0 ? 0 : centre - reach, high: successes === trials ? 1 : centre + reach };
}
