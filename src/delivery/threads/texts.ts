import { paragraphs } from '../../base/markdown.ts';
import type { Pull } from '../../forges/ports.ts';
import { runLink } from '../../search/links.ts';
import type { Line } from '../queue.ts';
import type { Standing, State } from '../state/standing.ts';
import { code, fenced } from '../markup.ts';

const STATE_WORDS: Readonly<Record<State, string>> = {
  draft: 'Nothing is under way',
  ready: 'Queued',
  blocked: 'Blocked',
  'in-progress': 'Working',
  'in-review': 'Waiting for review',
  'changes-requested': 'Queued for rework',
  'needs-human': 'Waiting for a person',
  done: 'Done',
};

const nameOf = ({ id, url }: Pull): string => (url ? `[pull request ${id}](${url})` : `pull request ${id}`);

export const NOTES = {
  rejected: (pull: number | undefined) =>
    `Rejected. ${pull === undefined ? 'What' : `Pull request ${pull} is closed, and what`} was asked before is dropped.`,
  nothingTo: (verb: 'accept' | 'reject') =>
    `There is nothing to ${verb} here. If that was a request, begin it with \`@ratchet implement\`.`,
  unclear:
    'Nothing was done, since that is not plainly a decision or a request, or was edited. In a new comment, write `@ratchet accept` and nothing else, `@ratchet reject` with any reason after `Reason:`, or `@ratchet implement REQUEST`.',
  decidesNothing:
    'Nothing was done, since a comment decides nothing here. Merge this pull request to accept it, close it to reject it, or write `@ratchet rework REQUEST`.',
  mergeIt: (pull: Pull) => `A person lands this: merge ${nameOf(pull)}, or on the local board run \`ratchet approve\`.`,
  otherDesign:
    'That approves nothing: the design has changed since, or is under a key that this worker does not trust. Read the latest one, and accept it below.',
  merged: 'The work was merged before this was taken up. If it is still wanted, ask again.',
  saysTooLittle:
    'This item was written by someone without write access, so its text reaches no agent. Say what you want in the command, or quote the parts that you vouch for below it.',
} as const;

/** The one comment that says where the item stands. */
export function statusText(
  { state, reason, ledger, pull }: Pick<Standing, 'state' | 'reason' | 'ledger' | 'pull'>,
  { policy }: Line,
): string {
  const run = ledger.working?.run ?? ledger.rounds.at(-1)?.run;
  const links = [pull && nameOf(pull), run && `[run ${run}](${runLink(run, policy.settings)})`].filter(Boolean);
  return paragraphs(`**${STATE_WORDS[state]}**${reason ? `: ${code(reason)}` : '.'}`, links.join(' · '));
}

export function workText(pull: Pull, report: string | undefined): string {
  return paragraphs(`The work is in ${nameOf(pull)}.`, report);
}

export function heldText(reason: string): string {
  return paragraphs('No work is offered.', fenced(reason), 'Answer with another `@ratchet` comment, and it goes on.');
}

export function diedText(run: string | undefined): string {
  return `${run ? `Run ${code(run)}` : 'The work on this'} died before its end. What it had pushed is kept, and the next worker goes on from there.`;
}

export function unknownKeyText(key: string): string {
  return paragraphs(
    `A result above is signed with ${code(key)}, a key that this worker does not know. The work is not done again, and the result is not relied on.`,
    'If the key is one of your workers’, add it to `trusted_keys` in `ratchet.yaml`. If not, delete that comment.',
  );
}
