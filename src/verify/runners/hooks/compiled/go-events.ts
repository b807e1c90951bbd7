import type { TestStatus } from '../../protocol.ts';
import { objectOn } from './wrap.ts';

interface Event {
  readonly Action?: string;
  readonly Package?: string;
  readonly Test?: string;
  readonly Output?: string;
}

export interface Outcome {
  /** Undefined where it never ended. */
  status: TestStatus | undefined;
  output: string;
}

export interface PackageRun extends Outcome {
  readonly tests: Map<string, Outcome>;
}

export interface GoRun {
  readonly packages: ReadonlyMap<string, PackageRun>;
  /** What the compiler and `go` itself said. */
  readonly complaints: string;
}

const STATUSES: Readonly<Record<string, TestStatus>> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const FRAMING = /^\s*(=== [A-Z]+ |--- (PASS|FAIL|SKIP): )/;

/** Reads the output of `go test -json`. */
export function readEvents(stream: string): GoRun {
  const packages = new Map<string, PackageRun>();
  let complaints = '';
  for (const line of stream.split('\n').filter(Boolean)) {
    const { Action = '', Package, Test, Output = '' }: Event = objectOn(line) ?? { Output: `${line}\n` };
    if (Package === undefined) {
      complaints += Output;
      continue;
    }
    const run = packages.get(Package) ?? { status: undefined, output: '', tests: new Map<string, Outcome>() };
    packages.set(Package, run);
    const outcome = Test === undefined ? run : (run.tests.get(Test) ?? { status: undefined, output: '' });
    if (Test !== undefined) run.tests.set(Test, outcome);
    if (!FRAMING.test(Output)) outcome.output += Output;
    // The code under test can print a line that says it passed.
    if (outcome.status !== 'failed') outcome.status = STATUSES[Action] ?? outcome.status;
  }
  return { packages, complaints };
}

/** About what `go test` prints without `-json`. */
export function plainOutput({ packages, complaints }: GoRun): string {
  const parts = [...packages.values()].flatMap(({ tests, output }) => [
    ...[...tests].flatMap(([name, test]) => (test.status === 'failed' ? `--- FAIL: ${name}\n${test.output}` : [])),
    output,
  ]);
  return complaints + parts.join('');
}
