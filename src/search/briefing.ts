import { list, paragraphs, section } from '../base/markdown.ts';
import { clip, firstLine } from '../base/text.ts';
import type { Policy } from '../project/policy.ts';
import type { Finding } from '../verify/finding.ts';
import { quoted } from './prompts.ts';
import { isPruned, reasonOf } from './standing.ts';
import type { Attempt, RunState, Section } from './state.ts';

const MAX_FINDINGS = 30;
const MAX_LISTED_TARGETS = 50;
const MAX_LISTED_ATTEMPTS = 30;
const MAX_PATCH_LENGTH = 20_000;

export interface BriefingFacts {
  /** The operating procedure, which a repository may override. */
  readonly procedure: string;
  readonly state: RunState;
  readonly policy: Policy;
  /** The attempt that the workspace holds, and what was found of it or of the root. */
  readonly parent: Attempt | undefined;
  readonly findings: readonly Finding[];
  /** A summary of the workspace's difference from the base. */
  readonly workSoFar: string;
  /** The patch of the last attempt, where the workspace does not hold it. */
  readonly setAside: string | undefined;
  /** The project's memory, and documentation of the packages that the failures name. */
  readonly background: readonly Section[];
  readonly submodules: readonly string[];
  /** Which of the round's attempts this is. */
  readonly fork: { readonly index: number; readonly width: number };
}

/** Everything an agent is told for one attempt. Held-out tests appear only as counts. */
export function writeBriefing(facts: BriefingFacts): string {
  const { procedure, state, policy, background, fork } = facts;
  const { task, context } = state;
  return paragraphs(
    procedure,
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
    section('Limits', list(limitsOf(facts))),
    ...context.map(({ title, text }) => section(title, text)),
    ...whereItStands(facts),
    ...whatWasTried(facts),
    ...background.map(({ title, text }) => section(title, text)),
    fork.index > 0 &&
      `You are number ${fork.index + 1} of ${fork.width} agents who start from here. The first takes the most obvious approach, so weigh others.`,
  );
}

function whereItStands({ parent, findings, workSoFar }: BriefingFacts): (string | false)[] {
  const hasWork = parent !== undefined || workSoFar !== '';
  const telling = findings.filter(({ severity, rule }) => severity !== 'note' && (hasWork || rule !== 'no_proof'));
  return [
    hasWork &&
      section(
        'Work so far',
        `The workspace holds ${parent ? `attempt ${parent.number}` : 'earlier work'}, as uncommitted changes:`,
        quoted(workSoFar || 'no changes'),
        parent?.outbox.summary,
      ),
    section(parent ? `The verdict on it: ${parent.verdict.outcome}` : 'What fails now', describe(telling)),
    parent?.verdict.outcome === 'review' &&
      'Nothing fails. Remove the reasons above where you honestly can; what remains goes to a person.',
    section('A reviewing agent holds it back until these are mended', list(parent?.review?.blocking ?? [])),
    section('Its advice, which you may leave', list(parent?.review?.advisory ?? [])),
  ];
}

function whatWasTried({ state: { attempts }, parent, setAside }: BriefingFacts): (string | false | undefined)[] {
  const last = attempts.at(-1);
  const others = attempts.filter((item) => item !== last && (isPruned(item) || item.parent === (parent?.number ?? 0)));
  return [
    last &&
      last !== parent &&
      section(
        `Attempt ${last.number} was set aside: ${last.verdict.outcome}`,
        describe(last.verdict.findings.filter(({ severity }) => severity !== 'note')),
        setAside && `Its patch, which the workspace does not hold:\n\n${quoted(clip(setAside, MAX_PATCH_LENGTH))}`,
      ),
    section('Other attempts that led nowhere', list(others.slice(-MAX_LISTED_ATTEMPTS).map(oneLine))),
  ];
}

function limitsOf({ policy, state: { task }, submodules }: BriefingFacts): string[] {
  const { allowedPaths, protectedPaths, maxChangedLines } = policy;
  const named = (label: string, paths: readonly string[]): string[] =>
    paths.length > 0 ? [`${label}: ${paths.join(', ')}`] : [];
  return [
    ...named('Change only', allowedPaths),
    ...named('Change nothing that exists in (adding tests is fine)', protectedPaths),
    ...named('Edits are not kept inside these submodules', submodules),
    ...named('You may change these tests', task.mayChangeTests),
    `Change at most ${maxChangedLines} lines.`,
  ];
}

function oneLine(attempt: Attempt): string {
  const files = attempt.changes.slice(0, 3).map(([path]) => path);
  const what = files.length > 0 ? `changed ${files.join(', ')}` : 'changed nothing';
  return `Attempt ${attempt.number}, ${attempt.verdict.outcome}: ${firstLine(reasonOf(attempt) ?? '')} (it ${firstLine(what)})`;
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
