import { counted } from '../../base/text.ts';
import { readTexts } from '../../git/blobs.ts';
import type { Examination } from '../examination.ts';
import type { Finding } from '../finding.ts';
import { finding } from '../rules.ts';
import { isPassed, passesIn, suiteOf, testsOf, type Suite } from '../tests/suite.ts';
import { lostAgain, skipPermissions, targetStates, whyUnreachable } from '../tests/targets.ts';
import { withAllHeldOut } from './held-out.ts';

/** Counts, and findings that hold nothing but counts. */
export interface HeldOutResult {
  readonly passed: number;
  readonly total: number;
  readonly gained: number;
  readonly findings: readonly Finding[];
}

/** Grades the held-out tests in workspaces of their own. Unless `isDue`, they are only counted, as not passing. */
export async function heldOutTargets(exam: Examination, visibleBase: Suite, isDue: boolean): Promise<HeldOutResult> {
  const { repo, heldOut, tester, task } = exam;
  const names = task?.hiddenTargets ?? [];
  if (names.length === 0) return { passed: 0, total: 0, gained: 0, findings: [] };
  const files = heldOut.files.map(({ path }) => path);
  const only = (suite: Suite): Suite => {
    const isHeldOut = ({ file, key }: { file?: string | undefined; key: string }): boolean =>
      file ? files.includes(file) : !visibleBase.tests.has(key);
    return { runs: suite.runs, tests: suiteOf([], testsOf(suite).filter(isHeldOut)).tests };
  };
  const base = only(await tester.run(await withAllHeldOut(repo, heldOut, exam.base.tree), { files }));
  const now = isDue
    ? only(await tester.run(await withAllHeldOut(repo, heldOut, await exam.sides.judged()), { files, like: base }))
    : suiteOf([]);

  const ids = heldOut.files.map(({ id }) => id);
  const states = targetStates(names, base, now, await skipPermissions(files, () => readTexts(repo, ids)));
  const passed = states.filter((state) => state.passed).length;
  const counts = {
    passed,
    total: states.length,
    gained: states.filter((state) => state.passed && !isPassed(state.before)).length,
  };
  if (!isDue) return { ...counts, findings: [] };

  const unreachable = states.filter(({ id, before, now: row }) => !before && !row && whyUnreachable(id, base)).length;
  const failing = states.length - passed - unreachable;
  const lost = testsOf(base).filter((test) => isPassed(test) && !passesIn(now, test)).length;
  const isCut =
    failing + lost === 0 &&
    now.runs.some(
      ({ observation }, index) =>
        observation.report?.isComplete === false && base.runs[index]?.observation.report?.isComplete,
    );
  const severity = lostAgain(task, states).length > 0 ? 'regressed' : 'red';
  const findings = [
    lost > 0 &&
      finding('held_out_failed', 'regressed', `${counted(lost, 'held-out test')} passed on the base, and no longer`),
    failing > 0 &&
      finding('held_out_failed', severity, `${failing} of ${counted(states.length, 'held-out target')} do not pass`),
    isCut && finding('held_out_failed', 'red', 'the held-out tests stopped before their end'),
    unreachable > 0 &&
      finding(
        'target_unreachable',
        'unknown',
        `the test command does not run ${counted(unreachable, 'held-out target')}`,
      ),
  ];
  return { ...counts, findings: findings.filter((item): item is Finding => Boolean(item)) };
}
