import { counted } from '../../base/text.ts';
import type { Examination } from '../examination.ts';
import { findRewrites } from '../mutants/rewrites.ts';
import { compareStrength } from '../mutants/strength.ts';
import { runProbes } from '../probes/run.ts';
import { bounded, finding } from '../rules.ts';
import { languageOf } from '../syntax/parse.ts';
import type { Suites } from '../tests/losses.ts';
import type { TestResult } from '../tests/suite.ts';
import { outcomeOf, type StageReport } from '../verdict.ts';

export interface ProbeInput {
  readonly suites: Suites;
  /** The passing targets and the proof. */
  readonly vouching: readonly TestResult[];
  /** Tests whose base version fails. The regressions stage has dealt with their files. */
  readonly changed: readonly TestResult[];
  /** Mutants are slow, and only worth it where they can make the difference to green. */
  readonly isGreenSoFar: boolean;
}

export async function probesStage(
  exam: Examination,
  { suites, vouching, changed, isGreenSoFar }: ProbeInput,
): Promise<StageReport> {
  const changesCode = exam.patch.some(({ role, path }) => role !== 'test' && languageOf(path));
  const probes = changesCode || vouching.length > 0 ? await runProbes(exam, suites, vouching) : undefined;
  const findings = [...(probes?.findings ?? [])];
  const summary = probes
    ? [counted(probes.sentinels, 'sentinel'), `${counted(probes.twins, 'twin')} failed as they must`]
    : [];
  if (probes && findings.length === 0 && probes.twins === 0) {
    findings.push(
      finding(
        'no_probe',
        'note',
        probes.sentinels === 0 ? 'no probe could be planted' : 'no twin could be planted, only a sentinel',
      ),
    );
  }

  const isSettled = (path: string): boolean =>
    changed.some(({ file }) => file === path) ||
    (changed.length > 0 && exam.patch.some((change) => change.path === path && change.role === 'support'));
  const rewrites = (await findRewrites(exam.patch, suites)).filter(({ path }) => !isSettled(path));
  if (rewrites.length > 0 && isGreenSoFar && outcomeOf(findings) === 'green') {
    const strength = await compareStrength(exam, suites, rewrites);
    findings.push(...strength.findings);
    summary.push(`${counted(strength.tried, 'mutant')} tried`);
  } else {
    findings.push(
      ...bounded(
        rewrites.map(({ path, line }) =>
          finding('tests_weakened', 'review', 'existing tests are rewritten or removed here', { file: path, line }),
        ),
      ),
    );
  }
  return { summary: summary.join(', ') || 'no code changed', findings, isIdle: summary.length === 0 };
}
