import type { SandboxKind } from '../sandbox/confinement.ts';
import { SEVERITIES, type Finding, type Severity } from './finding.ts';
import type { Movements } from './metrics/movement.ts';

export const STAGE_NAMES = ['scan', 'build', 'targets', 'regressions', 'types', 'lint', 'hygiene', 'probes'] as const;
export type StageName = (typeof STAGE_NAMES)[number];

export type Outcome = Exclude<Severity, 'note'> | 'green';

/** What a stage found. With no findings and `isIdle`, it had nothing to do. */
export interface StageReport {
  readonly summary: string;
  readonly findings: readonly Finding[];
  readonly isIdle?: boolean;
}

export interface Stage {
  readonly name: StageName;
  readonly status: 'passed' | 'failed' | 'review' | 'unknown' | 'skipped';
  readonly summary: string;
  readonly durationMs: number;
}

/** All that was measured of one candidate. Plain data. */
export interface Evidence {
  readonly base: string;
  readonly tree: string;
  readonly policy: { readonly source: 'base' | 'checkout' | 'detected'; readonly digest: string };
  readonly taskDigest: string | null;
  readonly sandbox: SandboxKind;
  /** A stage that did not run is absent. */
  readonly stages: Readonly<Partial<Record<StageName, StageReport & { readonly durationMs: number }>>>;
  readonly targets: { readonly passed: number; readonly total: number };
  readonly proof: readonly string[];
  /** Those that were measured and gave a number. */
  readonly metrics?: Movements;
}

/** The parts of the score, each from 0 to 1. */
export interface ScoreParts {
  readonly targets: number;
  readonly types: number;
  readonly lint: number;
  readonly hygiene: number;
}

/** A verdict as it is stored and shown. */
export interface VerdictData extends Omit<Evidence, 'stages'> {
  readonly outcome: Outcome;
  readonly score: number;
  readonly parts: ScoreParts;
  /** Strongest first. */
  readonly findings: readonly (Finding & { readonly stage: StageName })[];
  readonly stages: readonly Stage[];
  readonly cached: boolean;
}

declare const graded: unique symbol;

/** Only `grade` makes one. */
export type Verdict = VerdictData & { readonly [graded]: true };

/** What the base scores on all but the targets, by definition. */
const BASE_PARTS: ScoreParts = { targets: 0, types: 1, lint: 1, hygiene: 1 };

export function outcomeOf(findings: readonly Finding[]): Outcome {
  const strongest = SEVERITIES.find((severity) => findings.some((finding) => finding.severity === severity));
  return strongest === undefined || strongest === 'note' ? 'green' : strongest;
}

/** All that is said of a candidate that answers a task with the base itself. */
export const NO_CHANGE = { rule: 'no_proof', message: 'nothing was changed' } as const;

/** Nothing failed: it can go to the gate. */
export function passes(outcome: Outcome): boolean {
  return outcome === 'green' || outcome === 'review';
}

/** A stage that did not run keeps the `parent` attempt's part of the score. */
export function grade(evidence: Evidence, cached: boolean, parent: ScoreParts = BASE_PARTS): Verdict {
  const findings = STAGE_NAMES.flatMap((stage) =>
    (evidence.stages[stage]?.findings ?? []).map((finding) => ({ ...finding, stage })),
  );
  const outcome = outcomeOf(findings);
  const stages = STAGE_NAMES.map((name): Stage => {
    const { summary = 'not run', durationMs = 0, ...report } = evidence.stages[name] ?? { findings: [], isIdle: true };
    return { name, status: statusOf(report), summary, durationMs };
  });
  const partOf = (name: 'types' | 'lint' | 'hygiene'): number => {
    const report = evidence.stages[name];
    return report ? Number(outcomeOf(report.findings) === 'green') : parent[name];
  };
  const { passed, total } = evidence.targets;
  const targets = evidence.stages.targets ? (total === 0 ? 1 : passed / total) : parent.targets;
  const parts = { targets, types: partOf('types'), lint: partOf('lint'), hygiene: partOf('hygiene') };
  const weighted = 0.5 * parts.targets + 0.2 * parts.types + 0.1 * parts.lint + 0.2 * parts.hygiene;
  const score = outcome === 'broken' || outcome === 'cheated' ? 0 : Math.round(weighted * 10_000) / 10_000;
  const ordered = findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const { stages: _reports, ...facts } = evidence;
  return {
    outcome,
    score,
    ...facts,
    findings: ordered,
    stages,
    parts,
    cached,
  } satisfies VerdictData as unknown as Verdict;
}

function statusOf({ findings, isIdle }: Omit<StageReport, 'summary'>): Stage['status'] {
  const outcome = outcomeOf(findings);
  if (outcome === 'green') return isIdle ? 'skipped' : 'passed';
  return outcome === 'review' || outcome === 'unknown' ? outcome : 'failed';
}
