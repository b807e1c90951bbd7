// "Accept" and "reject" are also words for what code does. These rules tell a decision from a request that begins with one.
import { THE_WORK } from './assent.ts';

/** "it", "this change, thanks", "because …", "(wrong colour)" */
const NAMES_NOTHING_ELSE = new RegExp(
  String.raw`^(${THE_WORK}\b ?)?((please|thanks|thank you|now|again)\b ?)?($|[,.;:!–—-]+( |$)|(because|since)( |$)|\([^()]*\)$|[👎❌🚫⛔]+$)`,
  'iu',
);

/** Past one of these, a verb belongs to a condition: "names that are empty", "files it cannot parse". */
const LINK =
  /(?<=\S) (that|which|who|whose|where|when(ever)?|if|unless|with(out)?|from|than|and|or|as|so|because|since|it|we|you|they|the)\b/i;
const COMPLAINT =
  /^(not |no longer|it \w+|too \w+$|(still )?(wrong|broken)$)| (is|are|was|were|has)\b|\b(does|did|cannot|looks|seems|shows|breaks|broke|fails|crashes|\w+n['’]t|(this|that|it|there)['’]s)\b/i;
const ADDITION = /^also\b|\b(too|as well)$/i;
/** "When", "with" and "and" alone prove nothing, since reasons hold them as often: "blank page when I save". */
const NARROWING = /^(?!the )(\S+ ){1,3}(that|which|who|whose|where|(when(ever)?|if|unless) (its|their)) /i;

/** A clause that opens so makes the decision depend on something. */
const HEDGE =
  /^((but|and|or|only|it|this) )*((if|unless|provided|assuming|in case|maybe|perhaps|probably|possibly|i guess|not (yet|now|sure)|wait|hold|later|tomorrow|just kidding|never ?mind|falls|wenn|vielleicht|si|sauf|peut-être|quizás?|tal vez|talvez|если)(?![\p{L}\p{N}-])|如果|もし|🤔)|^or\b/iu;
/** After a colon these open a reason: "reject: when I save, the page goes blank". */
const TIMING = /^((but|and|only|it|this) )*(when|once|after|before|until|as soon as)\b/i;
const CLAUSE_END = /[,.;:!()–—，。]+\s*|\s-\s|\n/;
const QUOTED = /^>.*|"[^"\n]*"|`[^`\n]*`|https?:\S+/gm;

/** `either` is a request only where there is nothing to decide on. `doubtful` never is one. */
export type Wording = 'decision' | 'request' | 'either' | 'doubtful';

/** How the words after `reject` or `retry` read, or those after a yes that is not plain. `separator` stands between. */
export function wordingOf(word: string, text: string, separator: string | undefined): Wording {
  const line = text.slice(0, 400).split('\n', 1)[0]?.trim().replace(/\s+/g, ' ') ?? '';
  const [sentence = ''] = line.split(/[,.;:!?–—]+(?: |$)| - /, 1);
  const [clause = ''] = sentence.split(LINK, 1);
  const isColon = /[:：]/.test(separator ?? '');
  const isSetOff = separator !== undefined || NAMES_NOTHING_ELSE.test(line);
  if (word === 'retry' && isSetOff) return 'decision';
  if (word === 'lgtm' || /^[?？…]/.test(line) || /\.\./.test(separator ?? '')) return 'doubtful';
  // "Reject if the name is empty" may well be about code.
  if (opensWithDoubt(line, isColon)) return isSetOff ? 'doubtful' : 'either';
  const isNo = word.startsWith('reject');
  if (isNo && (isSetOff || (word === 'reject' && COMPLAINT.test(clause.replace(QUOTED, 'x')))))
    return isDoubtfulReason(text, isColon) ? 'doubtful' : 'decision';
  // "Accept:" is a header of HTTP too.
  if (isSetOff) return word === 'accept' && isColon ? 'either' : 'doubtful';
  const isAboutCode = (ADDITION.test(sentence) || NARROWING.test(sentence)) && !/^(it|this|that)\b/i.test(sentence);
  return isAboutCode ? 'request' : 'either';
}

function opensWithDoubt(clause: string, isColon: boolean): boolean {
  return HEDGE.test(clause) || (!isColon && TIMING.test(clause)) || /^(\.\.|[?？¿…])/.test(clause);
}

/** A colon says that a reason follows, so only its first sentence can put the decision in doubt. */
function isDoubtfulReason(text: string, isColon: boolean): boolean {
  const prose = text.replace(QUOTED, 'x').replace(/[^\S\n]+/g, ' ');
  const scope = isColon ? (prose.split(/[.!。]\s|\n/, 1)[0] ?? '') : prose;
  const isConditional = /\bunless\b|\bif (you|we|they|nobody|anyone)\b|[?？](?![\w=])/i.test(scope);
  return isConditional || scope.split(CLAUSE_END).some((clause) => opensWithDoubt(clause.trim(), isColon));
}
