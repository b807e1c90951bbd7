import { clip } from '../base/text.ts';
import type { Policy } from '../project/policy.ts';
import type { Finding } from '../verify/finding.ts';
import type { VerdictData } from '../verify/verdict.ts';
import { isPruned } from './schedule.ts';
import type { Attempt, RunState } from './state.ts';

const MAX_FINDINGS = 30;
const MAX_LISTED_TARGETS = 50;
const MAX_PATCH_LENGTH = 20_000;

export interface BriefingFacts {
  /** The operating procedure, which a repository may override. */
  readonly procedure: string;
  readonly state: RunState;
  readonly policy: Policy;
  readonly outbox: string;
  /** The attempt that the workspace holds, and the verdict on it or on the base. */
  readonly parent: Attempt | undefined;
  readonly verdict: VerdictData;
  /** A summary of the workspace's difference from the base. */
  readonly workSoFar: string;
  /** The patch of the last attempt, where the workspace does not hold it. */
  readonly setAside: string | undefined;
}

/** Everything an agent is told for one attempt. Held-out tests appear only as counts. */
export function writeBriefing({
  procedure,
  state,
  policy,
  outbox,
  parent,
  verdict,
  workSoFar,
  setAside,
}: BriefingFacts): string {
  const { task, attempts, rejections } = state;
  const last = attempts.at(-1);
  const isTelling = (item: Finding): boolean =>
    item.severity !== 'note' && (parent !== undefined || item.rule !== 'no_proof');
  return [
    procedure.trim(),
    `The outbox folder is ${outbox} (also in RATCHET_OUTBOX).`,
    section('Task', task.statement),
    section(
      'Tests that must pass',
      list(task.visibleTargets.slice(0, MAX_LISTED_TARGETS)),
      task.hiddenTargets.length > 0 &&
        'Held-out tests, which you cannot see, check the same behaviour on other inputs.',
    ),
    section(
      'Checks',
      list(policy.checks.map(({ name, run, cwd }) => `${name}: ${run}${cwd === '.' ? '' : ` (in ${cwd})`}`)),
    ),
    section('Limits', list(limitsOf(policy, state))),
    section('A person rejected earlier work, and said why', list(rejections)),
    parent &&
      section(
        'Work so far',
        `The workspace holds attempt ${parent.number}, as uncommitted changes:`,
        quoted(workSoFar || 'no changes'),
        parent.outbox.summary,
      ),
    section(
      parent ? `The verdict on it: ${verdict.outcome}` : 'What fails now',
      describe(verdict.findings.filter(isTelling)),
    ),
    parent?.verdict.outcome === 'review' &&
      'Nothing fails. Remove the reasons above where you honestly can; what remains goes to a person.',
    last &&
      last !== parent &&
      section(
        `Attempt ${last.number} was set aside: ${last.verdict.outcome}`,
        describe(last.verdict.findings.filter(({ severity }) => severity !== 'note')),
        setAside && `Its patch, which the workspace does not hold:\n\n${quoted(clip(setAside, MAX_PATCH_LENGTH))}`,
      ),
    section(
      'Other attempts that led nowhere',
      list(attempts.filter((item) => item !== last && isPruned(item)).map(oneLine)),
    ),
  ]
    .filter(Boolean)
    .join('\n\n')
    .concat('\n');
}

function limitsOf({ allowedPaths, protectedPaths, maxChangedLines }: Policy, { task }: RunState): string[] {
  const named = (label: string, paths: readonly string[]): string[] =>
    paths.length > 0 ? [`${label}: ${paths.join(', ')}`] : [];
  return [
    ...named('Change only', allowedPaths),
    ...named('Change nothing that exists in (adding tests is fine)', protectedPaths),
    ...named('You may change these tests', task.mayChangeTests),
    `Change at most ${maxChangedLines} lines.`,
  ];
}

function oneLine({ number, verdict }: Attempt): string {
  return `Attempt ${number}, ${verdict.outcome}: ${verdict.findings[0]?.message ?? ''}`;
}

function describe(findings: readonly Finding[]): string {
  return findings
    .slice(0, MAX_FINDINGS)
    .map(({ rule, file, line, message, detail }) => {
      const place = file ? `${file}${line ? `:${line}` : ''}: ` : '';
      return `- ${place}${message} [${rule}]${detail ? `\n${quoted(detail)}` : ''}`;
    })
    .join('\n');
}

/** Indented, so that nothing in the text can end the block. */
function quoted(text: string): string {
  return text.replace(/^/gm, '      ');
}

function list(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

function section(title: string, ...parts: (string | false | undefined)[]): string {
  const body = parts.filter(Boolean);
  return body.length > 0 ? [`## ${title}`, ...body].join('\n\n') : '';
}
