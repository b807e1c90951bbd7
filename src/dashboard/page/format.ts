const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const;

const plain = new Intl.NumberFormat('en', { maximumFractionDigits: 2 });
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const days = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric' });
const hours = new Intl.DateTimeFormat('en', { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });

export function number(value: number): string {
  return plain.format(value);
}

export function shortNumber(value: number): string {
  return compact.format(value);
}

export function count(value: number, noun: string): string {
  return `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function duration(ms: number, decimals = 1): string {
  const [unit, size] = UNITS.find(([, least]) => ms >= least) ?? ['ms', 1];
  return `${Number((ms / size).toFixed(ms / size < 10 && size > 1 ? decimals : 0))} ${unit}`;
}

export function money(usd: number | null | undefined): string {
  return typeof usd === 'number' ? `$${usd.toFixed(2)}` : '–';
}

export function percent(share: number | null): string {
  return share === null ? '–' : `${Math.round(share * 100)}%`;
}

export function shortCommit(id: string): string {
  return id.slice(0, 12);
}

export function day(ms: number): string {
  return days.format(ms);
}

export function hour(ms: number): string {
  return hours.format(ms);
}

export function moment(ms: number): string {
  return `${day(ms)}, ${hour(ms)}`;
}

/** A capital for the first word, unless that is a path or a name. */
export function sentence(text: string): string {
  return text.replace(/^[a-z](?=[a-z]*(\s|$))/, (letter) => letter.toUpperCase());
}
