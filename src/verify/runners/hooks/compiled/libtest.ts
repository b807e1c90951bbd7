import type { TestStatus } from '../../protocol.ts';

export interface LibtestResult {
  readonly name: string;
  readonly status: TestStatus;
  /** What a failed test printed. */
  readonly output: string | undefined;
}

export interface LibtestRun {
  readonly results: readonly LibtestResult[];
  /** It printed its summary. */
  readonly hasEnded: boolean;
}

/** Reads what one test binary printed. Its JSON format is not stable, and custom harnesses refuse the flag. */
export function readLibtest(text: string): LibtestRun[] {
  return text
    .split(/^running \d+ tests?$/m)
    .slice(1)
    .map(readRun);
}

function readRun(text: string): LibtestRun {
  const hasEnded = /^test result: (ok|FAILED)\./m.test(text);
  // What follows is the tests' own output, in which anything may stand.
  const [progress = ''] = text.split(/^(?:failures|successes):$/m);
  const listed = text.includes('\nfailures:\n') ? text.slice(text.lastIndexOf('\nfailures:\n')).split('\n') : [];
  const failed = new Set(listed.map((line) => line.trim()));
  const outputs = new Map(
    [...text.matchAll(/^---- (.+) stdout ----\n([^]*?)(?=^---- |^failures:$)/gm)].map(([, name, said]) => [name, said]),
  );
  const lines = progress.matchAll(
    /^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok$|ignored|FAILED)?/gm,
  );
  const results = [...lines].map(([, name = '', word]): LibtestResult => {
    // A child process's output can come between a name and its result.
    const hasFailed = word === 'FAILED' || failed.has(name) || (word === undefined && !hasEnded);
    return {
      name,
      status: hasFailed ? 'failed' : word === 'ignored' ? 'skipped' : 'passed',
      output: outputs.get(name),
    };
  });
  return { results, hasEnded };
}
