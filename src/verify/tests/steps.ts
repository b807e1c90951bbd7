import { clip } from '../../base/text.ts';
import type { Examination } from '../examination.ts';
import type { Finding } from '../finding.ts';
import { unseenSteps } from '../lab/chain.ts';
import { newDiagnostics } from '../lab/diagnostics.ts';
import { describeEnd, type Observation } from '../lab/observation.ts';
import { finding } from '../rules.ts';
import { outcomeOf } from '../verdict.ts';
import { isFailed, type CheckRun } from './suite.ts';

/** Judges the steps that a test command runs around its runner, such as a linter. Only what is new counts. */
export async function judgeSteps(exam: Examination, base: CheckRun, own: CheckRun): Promise<Finding[]> {
  const now = await stepsOf(exam, exam.sides.own, own);
  const found = now && now.status !== 0 && now.ending === 'exited' ? await outsideTests(exam, base, now) : [];
  if (!now && failsBesideRunners(own.observation)) found.push(byFailedSteps(base, own.observation));
  // With no test to fail, the command ran to its end, and came to no runner that it had not started before.
  const isAllSeen = now?.status === 0 && now.runners === own.observation.runners;
  if (isAllSeen || outcomeOf(found) !== 'green') return found;
  return [...found, ...(await unseenSteps(own.check, own.observation, exam.base))];
}

async function outsideTests(exam: Examination, base: CheckRun, now: Observation): Promise<Finding[]> {
  const before = await stepsOf(exam, exam.base.tree, base);
  if (!before && failsBesideRunners(base.observation)) return [byFailedSteps(base, now)];
  const { name } = base.check;
  const isShared = before !== undefined && before.status !== 0;
  const fresh = newDiagnostics(isShared ? before.diagnostics : [], now.diagnostics, exam.patch);
  if (isShared && fresh.length === 0) {
    const severity = now.diagnostics.some(({ file }) => file) ? 'note' : 'review';
    return [
      finding('check_inherited', severity, `${name} fails outside its tests, as it does on the base`, {
        detail: now.tail,
      }),
    ];
  }
  const { file, line } = fresh.find((diagnostic) => diagnostic.file) ?? {};
  return [
    finding('check_failed', 'red', `${name} ${describeEnd(now)}, outside its tests`, { detail: now.tail, file, line }),
  ];
}

function failsBesideRunners({ failedSteps = [], runners = 0 }: Observation): boolean {
  return failedSteps.length > Math.max(runners, 1);
}

/** Amid the output of failing tests no complaints can be compared, but it is known which steps failed. */
function byFailedSteps({ check, observation }: CheckRun, { failedSteps = [], tail: detail }: Observation): Finding {
  const before = observation.failedSteps ?? [];
  const fresh = failedSteps.filter(({ run, cwd }) => !before.some((step) => step.run === run && step.cwd === cwd));
  const steps = clip(fresh.map(({ run }) => `\`${run}\``).join(', '), 100);
  return fresh.length > 0
    ? finding('check_failed', 'red', `${check.name} fails in ${steps}`, { detail })
    : finding('check_inherited', 'review', `${check.name} fails outside its tests, as it does on the base`, { detail });
}

/** A failing test stops a chain, so the command runs once more with no test files. Undefined where that cannot tell. */
async function stepsOf({ tester }: Examination, tree: string, run: CheckRun): Promise<Observation | undefined> {
  if (!run.tests.some(isFailed)) return run.observation;
  if (!run.canNarrow || !/[;&|\n]|^(npm|pnpm|yarn|bun|make|just|sh|bash|\.\/)/.test(run.check.run)) return undefined;
  const { observation, tests } = await tester.withoutTests(tree, run);
  // With no tests, any coverage threshold fails.
  return tests.some(isFailed) || /coverage/i.test(observation.tail) ? undefined : observation;
}
