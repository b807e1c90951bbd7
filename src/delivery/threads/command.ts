import { clip, plainText } from '../../base/text.ts';
import { markerOf } from '../markers.ts';

const MAX_TEXT_LENGTH = 8000;

export type Verb = 'implement' | 'rework' | 'refine' | 'design' | 'accept' | 'reject' | 'retry';

/** The first word decides. Any other is part of a request to implement. */
const VERBS: Readonly<Record<Verb, RegExp>> = {
  implement: /^implement$/,
  rework: /^rework$/,
  refine: /^refine$/,
  design: /^design$/,
  accept: /^(accept(ed)?|approved?|lgtm)$/,
  reject: /^reject(ed)?$/,
  retry: /^retry$/,
};

const MENTION = /^@ratchet(?![\w/-])[\s,:;.!–—-]*/i;
const COURTESY = /^((please|pls|(can|could|would) you)[\s,]+)*/i;

const APPROVED = /^(it|this|that|(the|this) (design|change|version|work)|thanks|thank you)?\s*($|[^\w\s])/i;

export interface Said {
  readonly verb: Verb;
  /** What follows the verb, or the mention where there is none. */
  readonly text: string;
}

/** Undefined for a comment that does not start with the mention, and for any of Ratchet's own. */
export function parseCommand(body: string): Said | undefined {
  const shown = visible(body);
  if (!MENTION.test(shown) || markerOf(body) !== undefined) return undefined;
  const words = shown.replace(MENTION, '').replace(COURTESY, '');
  const [lead = '', first = ''] = /^[*_`/]*([a-z]+)[*_`]*(?:$|[\s,:;.!–—]+(?:- )?)/i.exec(words) ?? [];
  const verb = (Object.keys(VERBS) as Verb[]).find((name) => VERBS[name].test(first.toLowerCase()));
  const text = words.slice(lead.length);
  // "Accept uppercase too" is a request, and must not pass for an approval.
  const isRequest =
    verb === 'accept' && first.toLowerCase() !== 'lgtm' && /^\S*[a-z*_`] +$/i.test(lead) && !APPROVED.test(text);
  return verb && !isRequest ? { verb, text } : { verb: 'implement', text: words };
}

export function asksForCode({ verb }: Pick<Said, 'verb'>): boolean {
  return verb === 'implement' || verb === 'rework';
}

/** Nobody saw what an HTML comment hides. */
export function visible(markdown: string): string {
  return clip(plainText(markdown.replace(/<!--[^]*?(-->|$)/g, '')).trim(), MAX_TEXT_LENGTH);
}

/** The keys of the requests that come from an item's thread start with this. */
export const MENTION_KEY = 'mention-';

export function isMention({ key }: { readonly key: string }): boolean {
  return key.startsWith(MENTION_KEY);
}
