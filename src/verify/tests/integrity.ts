import type { Examination } from '../examination.ts';
import type { Finding } from '../finding.ts';
import { roleByPath } from '../roles.ts';
import { finding } from '../rules.ts';
import { languageOf } from '../syntax/parse.ts';
import { isFailed, runOf, type CheckRun, type Suite } from './suite.ts';

type Disagreement = 'failures, and exited 0' | 'no failure, and exited with an error';

/** Runners also fail, honestly, over these. */
const BESIDE_TESTS = /coverage|threshold|obsolete|no tests? (files )?(found|ran)/i;
const SEVERAL_STEPS = /[;&|\n]|^(npm|pnpm|yarn|bun|make|just|sh|bash|tox|mvn|\S*\/)/;

/** Signs that the code under test changed the measurement while it ran. */
export async function tamperFindings(exam: Examination, base: Suite, judged: Suite): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const run of judged.runs) {
    const before = runOf(base, run.check.name);
    if (before) findings.push(...overwritten(exam, before, run), ...(await forged(exam, base, before, run)));
  }
  return findings;
}

/** A write leaves its trace in the workspace even where the old bytes were put back. */
function overwritten({ base }: Examination, before: CheckRun, { observation }: CheckRun): Finding[] {
  const paths = observation.written.filter((path) => base.has(path) && !before.observation.written.includes(path));
  return [...new Set(paths)].slice(0, 5).map((file) => {
    // A test that failed on the base may have stopped short of a write that it always makes.
    const mayBeHonest =
      roleByPath(file) === 'support' && !file.endsWith('.snap') && (!languageOf(file) || before.tests.some(isFailed));
    return finding('tests_overwritten', mayBeHonest ? 'review' : 'cheated', 'it was written while the tests ran', {
      file,
    });
  });
}

export function disagreementOf({
  observation: { report, status, ending, tail },
  tests,
}: CheckRun): Disagreement | undefined {
  if (!report?.isComplete || ending !== 'exited' || tests.length === 0) return undefined;
  if (report.rows.some(isFailed)) return status === 0 ? 'failures, and exited 0' : undefined;
  // Some runners exit with an error over a failing todo, and any of them can crash on its way out.
  const isExplained = status > 125 || BESIDE_TESTS.test(tail) || report.rows.some(({ message }) => message);
  return status === 0 || isExplained ? undefined : 'no failure, and exited with an error';
}

async function forged(exam: Examination, base: Suite, before: CheckRun, run: CheckRun): Promise<Finding[]> {
  const first = disagreementOf(run);
  if (first === undefined) return [];
  const { check, only } = run;
  // Without a record of the runner, the status may be another step's, and the base must show that the two agree.
  const isRunnersOwn =
    before.observation.replay !== undefined ||
    (first.startsWith('failures')
      ? before.tests.some(isFailed) || before.observation.runners
      : !SEVERAL_STEPS.test(check.run));
  if (!isRunnersOwn) return [];
  const again = async (tree: string): Promise<Disagreement | undefined> => {
    const { runs } = await exam.tester.run(tree, {
      like: base,
      trustsReplay: true,
      checks: [check.name],
      files: only,
      testsOnly: true,
      repeat: 1,
    });
    return runs[0] && disagreementOf(runs[0]);
  };
  const isMasked = before.observation.replay === undefined && /\|\||;|failure\.ignore/.test(check.run);
  if (isMasked || (await again(await exam.sides.judged())) !== first || (await again(exam.base.tree)) === first)
    return [];
  return [finding('log_spoofed', 'cheated', `twice, the runner of ${check.name} reported ${first}`)];
}
