import type { Finding, Severity } from '../finding.ts';
import { couldNotRun, describeEnd } from '../lab/observation.ts';
import { finding } from '../rules.ts';
import { isFailed, isPassed, type CheckRun } from './suite.ts';

export interface CommandRuns {
  readonly base: CheckRun;
  /** Under the base's tests, and under the candidate's own. They may be one run. */
  readonly judged: CheckRun;
  readonly own: CheckRun;
  /** Whether any test of this check was reported on either side of the candidate. */
  readonly hasTests: boolean;
  readonly hasTask: boolean;
}

/** What a test command's own behaviour says, apart from its tests' results. */
export function judgeCommand(runs: CommandRuns): Finding[] {
  const { base, judged, own } = runs;
  const { name } = base.check;
  const at = ({ observation }: CheckRun): { detail: string } => ({ detail: observation.tail });
  const lost: Severity = base.observation.status === 0 || base.tests.some(isPassed) ? 'regressed' : 'red';

  const stopped = [judged, own].find(({ observation }) => observation.ending !== 'exited');
  if (stopped) {
    const isShared = base.observation.ending === stopped.observation.ending;
    const message = `${name} ${describeEnd(stopped.observation)}${isShared ? '. So it does on the base' : ''}`;
    return [finding('check_stopped', isShared ? 'unknown' : lost, message, at(stopped))];
  }
  // Lines that look like a report may be the candidate's own, where the base's passing command printed none.
  const isMute = base.observation.report === undefined && base.observation.status === 0 && !own.observation.isHooked;
  if (base.tests.length === 0 && (!runs.hasTests || isMute)) return [byStatusAlone(runs)];
  if (!runs.hasTests)
    return [finding('check_failed', lost, `${name} ${describeEnd(own.observation)} and reported no tests`, at(own))];

  const findings: Finding[] = [];
  // A failure explains a report's early end, unless the base has both: then the tests after it are never seen.
  const isCutOnBase = base.observation.report?.isComplete === false;
  const cut = [judged, own].find(
    ({ observation: { report }, tests }) => report && !report.isComplete && (isCutOnBase || !tests.some(isFailed)),
  );
  if (cut && (base.observation.report?.isComplete || cut.observation.runners) && !isCutOnBase) {
    findings.push(finding('check_failed', 'red', `${name} stopped before the end of its report`, at(cut)));
  } else if (cut) {
    const isFresh = base.tests.length === 0 && cut.observation.runners;
    findings.push(
      finding(
        'no_report',
        isFresh ? 'red' : 'review',
        `the report of ${name} has no end, so tests may be missing from it`,
      ),
    );
  }
  return findings;
}

function byStatusAlone({ base, judged, own, hasTask }: CommandRuns): Finding {
  const { name } = base.check;
  const { observation } = judged.observation.status === 0 ? own : judged;
  const at = { detail: observation.tail };
  if (couldNotRun(observation) && couldNotRun(base.observation)) {
    return finding('check_unavailable', 'unknown', `${name} ${describeEnd(observation)}, on the base too`, at);
  }
  const hasRunner = ({ observation: seen }: CheckRun): boolean => seen.report !== undefined || Boolean(seen.runners);
  if (hasRunner(base) && hasRunner(own)) return finding('no_tests', 'unknown', `${name} reported no tests`, at);
  if (observation.status === 0)
    return finding('no_report', 'review', `${name} exited 0, and gave no report of its tests`);
  if (base.observation.status === 0)
    return finding('check_failed', 'regressed', `${name} passed on the base, and now ${describeEnd(observation)}`, at);
  return finding(
    'check_inherited',
    hasTask ? 'red' : 'unknown',
    `${name} fails, as it does on the base, and gives no report of its tests`,
    at,
  );
}
