// No list holds every way to put a condition. So a yes is a comment in which every word is known, and none can be one.

export const THE_WORK =
  '((the|this|that) (design|change|version|work|fix|deploy(ment)?|one|pr|pull request)|it|this|that)';

const GOOD = '((very|really) )?(good|great|nice|fine|perfect|excellent|awesome)';

/** Whole words only. Where one phrase begins another, the longer comes first. */
function phrases(...sources: string[]): RegExp {
  return new RegExp(String.raw`(?<![\p{L}\p{N}])(${sources.join('|')})(?![\p{L}\p{N}])`, 'giu');
}

const YES = phrases('(i )?(accept(ed)?|approved?)', 'lgtm');
const PRAISE = phrases(
  `((looks|all) )?${GOOD}( (work|job|to me))?|works( (well|fine|for me|as expected))?|looks right|well done|(ship|keep) it`,
  '(many )?thanks( a lot)?|thank you( (very|so) much)?|thx|ty|cheers',
  'danke( schön)?|vielen dank|merci( beaucoup)?|(muchas )?gracias|obrigad[oa]|grazie|bedankt|dziękuję|спасибо|дякую',
  '谢谢|ありがとう(ございます)?|감사합니다',
);
const CHEER =
  /[👍👌👏🙏🙌✅✔🎉🚀💯❤🙂😊][\uFE0F\p{Emoji_Modifier}]?|:(\+1|thumbsup|shipit|tada|rocket|white_check_mark):|\+1\b|:-?\)/gu;
const FILLER = phrases(THE_WORK, 'go ahead|please|now|and|yes|ok(ay)?');
/** These say what should become of the work, and ask for no code. */
const STEERING = phrases(
  '(i )?reject(ed)?|revert|undo|roll ?back|cancel|stop|wait|hold( on)?|merge',
  "(do )?not|don['’]?t|yet|maybe",
);
/** A question mark is not among these, and nor are dots that trail off. */
const PUNCTUATION = /^(?![^]*\.\.)[\s,.;:!()*_–—，。！：、-]*$/;

/**
 * What a comment is as a whole. `remark`: it is about the work, and neither decides nor asks for anything, as
 * "looks good" or "don't merge yet". Undefined where it has any other word.
 */
export function readWhole(typed: string): 'yes' | 'remark' | undefined {
  const text = typed.replace(/\s+/g, ' ');
  const rest = [YES, CHEER, PRAISE, FILLER].reduce((left, known) => left.replace(known, ' '), text);
  if (PUNCTUATION.test(rest) && text.search(YES) >= 0) return 'yes';
  const isAboutWork = [YES, CHEER, PRAISE, STEERING].some((known) => text.search(known) >= 0);
  return isAboutWork && !/[\p{L}\p{N}]/u.test(rest.replace(STEERING, '')) ? 'remark' : undefined;
}
