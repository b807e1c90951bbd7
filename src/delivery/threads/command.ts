import { clip, plainText } from '../../base/text.ts';
import { markerOf } from '../markers.ts';
import { FENCED } from '../markup.ts';
import { readWhole } from './assent.ts';
import { withoutMailTail } from './mail.ts';
import { wordingOf } from './wording.ts';

/** The most that GitHub takes. */
const MAX_TEXT_LENGTH = 65_536;

/** `unclear` may be a decision, and is not plainly one. Nothing follows from it, and its author is asked. */
export type Verb = 'implement' | 'rework' | 'refine' | 'design' | 'accept' | 'reject' | 'retry' | 'unclear';

/** The first word decides. Any other is part of a request to implement. */
const VERBS = new Map<string, Verb>([
  ...(['implement', 'rework', 'refine', 'design', 'accept', 'reject', 'retry'] as const).map(
    (verb) => [verb, verb] as const,
  ),
  ...['accepted', 'approve', 'approved', 'lgtm'].map((word) => [word, 'accept'] as const),
  ['rejected', 'reject'],
]);

const MENTION = /^(?:@ratchet|(\*\*|__)@ratchet\1)(?![\w/-])[\s,:;.!–—：，-]*/i;
const COURTESY = /^((please|pls|(can|could|would)\s+you)[\s,]+){0,3}/i;
const FIRST_WORD = /^[*_`/]*([a-z]+)[*_`]*/i;
/** The dot of "reject.js" and the dash of "reject -1" are none. */
const SEPARATOR = /^[^\S\n]*(?:$|\n|[,:;–—：，](?:\*\*)?|[.!。-]+(?=\s|$))/;
/** What makes the first word part of a name: "reject.js", "accept-encoding", "retry()". */
const JOINED = /^([./-]?[\p{L}\p{N}]|[(='’])/u;
/** All that follows this is a reason, however it is worded. */
const REASON = /^reason:\s*/i;
const CODE_OR_HIDDEN = new RegExp(`${FENCED.source}|\`[^\`\\n]+\`|<!--[^]*?(?:-->|(?![^]))`, 'gm');

export interface Said {
  readonly verb: Verb;
  /** What follows the verb, or the mention where there is none. */
  readonly text: string;
}

/** What came before a comment in its thread: nothing to decide on, Ratchet's call for a person, or anything else. */
export type Moment = 'start' | 'called' | 'later';

/** Undefined for a comment that does not start with the mention, and for any of Ratchet's own. */
export function parseCommand(body: string, moment: Moment = 'later'): Said | undefined {
  const shown = visible(body);
  if (!MENTION.test(shown) || markerOf(body) !== undefined) return undefined;
  const words = shown.replace(MENTION, '').replace(COURTESY, '');
  const [request, unclear] = [{ verb: 'implement', text: words } as const, { verb: 'unclear', text: words } as const];
  const [lead = '', first = ''] = FIRST_WORD.exec(words) ?? [];
  const rest = words.slice(lead.length);
  const [word, separator] = [first.toLowerCase(), SEPARATOR.exec(rest)?.[0]];
  const verb = separator === undefined && word !== 'lgtm' && JOINED.test(rest) ? undefined : VERBS.get(word);
  const text = rest.slice(separator?.length).trim();
  const whole = readWhole(withoutMailTail(verb ? word + rest : words));
  if (whole === 'yes') return { verb: 'accept', text: verb ? text : words };
  if (!verb) return whole === 'remark' ? unclear : request;
  if (verb !== 'accept' && verb !== 'reject' && verb !== 'retry') return { verb, text };
  if (verb === 'reject' && REASON.test(text)) return { verb, text: text.replace(REASON, '') };

  const wording = wordingOf(word, withoutMailTail(`\n${text}`).replace(FENCED, '').trim(), separator);
  if (wording === 'decision' || (verb === 'retry' && moment === 'called' && /^[^?]/.test(text))) return { verb, text };
  if (wording === 'doubtful') return unclear;
  return wording === 'request' || verb === 'retry' || moment === 'start' ? request : unclear;
}

/** The words that post a decision. A rejection and a retry stay one, whatever `words` holds. */
export function decisionWords(verb: 'accept' | 'reject' | 'retry', words: string | undefined): string {
  return words ? `${verb}${verb === 'reject' ? '. Reason' : ''}: ${words}` : verb;
}

export function isDecision({ verb }: Pick<Said, 'verb'>): boolean {
  return verb === 'accept' || verb === 'reject' || verb === 'unclear';
}

export function asksForCode({ verb }: Pick<Said, 'verb'>): boolean {
  return verb === 'implement' || verb === 'rework';
}

/** Nobody saw what an HTML comment hides. Within code it hides nothing. */
export function visible(markdown: string): string {
  const text = plainText(clip(markdown, MAX_TEXT_LENGTH));
  return text.replace(CODE_OR_HIDDEN, (found) => (found.startsWith('<!--') ? '' : found)).trim();
}

/** The keys of the requests that come from an item's thread start with this. */
export const MENTION_KEY = 'mention-';

export function isMention({ key }: { readonly key: string }): boolean {
  return key.startsWith(MENTION_KEY);
}
