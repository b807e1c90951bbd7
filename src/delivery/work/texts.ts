import { list, paragraphs, subsection } from '../../base/markdown.ts';
import { counted } from '../../base/text.ts';
import type { RunResult } from '../../search/run.ts';
import { placedMessage } from '../../verify/finding.ts';
import { gateOf } from '../deploy/shipment.ts';
import { MAX_LISTED, cell, code, fenced, inert } from '../markup.ts';
import type { Claim } from '../state/claim.ts';
import type { Request } from '../state/feedback.ts';

/** What matters most comes first, since a host may take only so much. */
export function pullBody(
  { queue, item, order, line }: Claim,
  result: RunResult,
  commit: string,
  testing: string,
): string {
  const { run, outcome, verdict, review, attempts, spend, summary, findings } = result;
  const cost = [attempts > 0 && counted(attempts, 'attempt'), spend.usd !== undefined && `$${spend.usd.toFixed(2)}`];
  const toJudge = (verdict?.findings ?? []).filter(({ severity }) => severity === 'review').map(placedMessage);
  const stages = (verdict?.stages ?? []).map((stage) => `| ${stage.name} | ${stage.status} | ${cell(stage.summary)} |`);
  return paragraphs(
    // Deployed work is judged on its item, which must stay open until then.
    gateOf(line.policy) === 'after-deploy' ? `For ${item.url || `#${item.id}`}` : queue.forge.closing(item.id),
    order.risk === 'high' && '**High risk.** The plan asks for a close reading of every line.',
    `**${outcome}** on ${commit}, against ${line.branch} at ${line.base.id.slice(0, 12)}. ${[`Run ${code(run)}`, ...cost].filter(Boolean).join(', ')}.`,
    subsection('A person must judge', list([...toJudge, ...(review?.blocking ?? [])].map(code), MAX_LISTED)),
    subsection(
      'Acceptance criteria',
      list(
        order.criteria.map((criterion) => `[ ] ${inert(criterion)}`),
        100,
      ),
    ),
    subsection(
      'Proof: tests that went from failing to passing',
      list((verdict?.proof ?? []).map(code), MAX_LISTED) || 'None.',
    ),
    subsection('Verdict', ['| Stage | Status | |', '| --- | --- | --- |', ...stages].join('\n')),
    testing,
    subsection('In the agent’s words', summary && fenced(summary)),
    subsection('The agent noticed, and left', findings.length > 0 && fenced(findings.join('\n\n'))),
  );
}

export interface Reworked {
  readonly commit: string;
  readonly isChanged: boolean;
  readonly outcome: string;
}

export function replyText({ commit, isChanged, outcome }: Reworked, words: string | null | undefined): string {
  const fact = isChanged
    ? `Reworked in ${commit}, which is ${outcome}.`
    : `Nothing was changed. The head is still ${commit}.`;
  return paragraphs(fact, !!words && `In the agent’s words:\n\n${fenced(words)}`);
}

/** One comment for all that has no conversation of its own. */
export function answerText(
  reworked: Reworked,
  answers: readonly (Request & { words?: string | undefined })[],
  summary: string | null,
): string {
  const each = answers.map(({ kind, author, text, words }) => {
    const asked = kind === 'check' ? `the check ${code(author)}` : kind === 'conflict' ? 'the conflict' : code(author);
    return paragraphs(`To ${asked}${text ? `: ${code(text)}` : ''}`, !!words && fenced(words, 1000));
  });
  return paragraphs(replyText(reworked, summary), ...each);
}

export function returnText(reason: string, run: string): string {
  return paragraphs(
    `Run ${code(run)} offers nothing for review, and the item is back in the queue with its commits.`,
    fenced(reason),
  );
}

export function holdText({ item }: Claim, reason: string, more?: string): string {
  const ways = `Change the plan, or comment \`@ratchet retry: YOUR ANSWER\` (\`ratchet retry ${item.id}\` does that).`;
  return paragraphs('This needs a person.', more ?? fenced(reason), ways);
}
