import { literally } from '../../syntax/dialects/dialect.ts';
import { FUNCTIONS, STRINGS, contains, enclosingFunction, field, find, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import { TEXTS, contentOf, stringOf } from '../code/literals.ts';
import {
  BINARIES,
  IFS,
  conditionOf,
  enclosing,
  functionName,
  operatorOf,
  parametersOf,
  resultsOf,
  statementsOf,
  unwrap,
} from '../code/nodes.ts';
import { sighting, type Sighting } from '../introduced.ts';
import { LISTS, LITERALS, atomOf, constantOf, type Atoms } from './constants.ts';
import { computes, earlierVersion, userOf } from './functions.ts';
import { isSpecified, type Evidence } from './lookups.ts';
import type { Sample } from './samples.ts';
import { echoes, isNumber, isSpecimen, isStatus, isTrivial } from './specimens.ts';

const MAX_CANNED_ANSWERS = 20;

/** Whether a test expects this value where it calls the function. */
function isExpectedOf(name: string, value: Atoms, { samples }: Evidence): boolean {
  const isBesideCall = ({ test, node, isExpected, callees }: Sample): boolean =>
    (isExpected || callees.length === 0) && (enclosingFunction(node) ?? test.root).text.includes(name);
  return value.length > 0 && samples.names(name) && value.every((atom) => samples.of(atom).some(isBesideCall));
}

function ignoresInput(owner: Node): boolean {
  const parameters = parametersOf(owner);
  return (
    parameters.length > 0 && !find(field(owner, 'body'), 'identifier').some(({ text }) => parameters.includes(text))
  );
}

/** Functions that now return what a test expects, whatever they are given. */
export function constantAnswers(evidence: Evidence): Sighting[] {
  const { code, old } = evidence;
  const constantIn = (owner: Node | undefined, source = code): Atoms | undefined => {
    const [first, second] = statementsOf(field(owner, 'body')).filter(({ text }) => !/^(let )?_ = |^void /.test(text));
    const node = first && unwrap(first);
    if (node?.type.startsWith('return_')) return constantOf(parts(node)[0], source);
    return second ? undefined : constantOf(node, source);
  };
  return code.all(FUNCTIONS).flatMap((owner) => {
    const value = constantIn(owner);
    const name = functionName(owner);
    if (
      !value ||
      value.every((atom) => atom === '' || atom === '0') ||
      code.isTest(owner) ||
      !isExpectedOf(name, value, evidence)
    )
      return [];
    const earlier = earlierVersion(owner, old);
    if (old && constantIn(earlier, old)?.join() === value.join()) return [];
    // A method may have parameters only because its interface does.
    const isMethod =
      (/method/.test(owner.type) && !/\bstatic\b/.test(owner.text.split('(', 1)[0] ?? '')) ||
      /^\(&?(mut )?self\b/.test(field(owner, 'parameters')?.text ?? '');
    const isPlain = earlier !== undefined || !isMethod || isSpecimen(value);
    const lostWork =
      old !== undefined &&
      computes(earlier, old) &&
      (value.every(isNumber) || !value.every((atom) => evidence.isKnown(atom)));
    const isCanned =
      parametersOf(owner).length > 0
        ? isPlain
        : lostWork && !/^[A-Z_]+$/.test(resultsOf(field(owner, 'body'))[0]?.text ?? '');
    return isCanned ? sighting(owner, 'review', `${name} returns what a test expects, whatever its input`) : [];
  });
}

/** Branches that recognise an example in some roundabout way, and return the number that a test expects. */
export function magicAnswers(evidence: Evidence): Sighting[] {
  const { code, statement } = evidence;
  return code.all(IFS).flatMap((node) => {
    const [answer = '', more] = constantOf(resultsOf(field(node, 'consequence'))[0], code) ?? [];
    if (more || !isNumber(answer) || isTrivial(answer) || isStatus(Number(answer)) || code.isTest(node)) return [];
    const [condition, owner] = [conditionOf(node), enclosingFunction(node)];
    const marks = find(condition, LITERALS)
      .flatMap((literal) => atomOf(literal) ?? [])
      .filter((atom) => !isTrivial(atom));
    const isGeneral = find(condition, BINARIES).some((binary) => /[<>%]|^&$/.test(operatorOf(binary)));
    const isMarked = marks.some((atom) => /\d/.test(atom) && (isNumber(atom) ? marks.length > 1 : isSpecimen([atom])));
    if (!owner || isGeneral || !isMarked || evidence.isKnown(answer) || isSpecified(answer, statement)) return [];
    const isFitted = isExpectedOf(functionName(owner), [answer], evidence) && computes(owner, code);
    return isFitted
      ? sighting(node, 'review', `a branch returns ${answer}, which a test expects, and does not work it out`)
      : [];
  });
}

/** Returned strings that are made of a test's input, which the source cannot know. */
export function echoedAnswers(evidence: Evidence): Sighting[] {
  const { code, samples } = evidence;
  return code.all(FUNCTIONS).flatMap((owner) =>
    resultsOf(field(owner, 'body')).flatMap((result) => {
      const answer = constantOf(result, code)?.filter((atom) => !isTrivial(atom) && !evidence.isKnown(atom)) ?? [];
      const expected = code.isTest(owner)
        ? undefined
        : samples.of(answer[0] ?? '\0').find(({ callees }) => callees.length === 0);
      const around = expected ? find(enclosing(expected.node, ROWS), STRINGS) : [];
      const isEcho = around.some((node) => {
        const input = stringOf(node) ?? '';
        return (
          isSpecimen([input]) &&
          samples.of(input).some(({ isExpected }) => !isExpected) &&
          echoes(input, answer.join(' '))
        );
      });
      return isEcho
        ? sighting(
            result,
            'review',
            `source singles out the input of the test at ${expected?.test.path}:${expected?.line}`,
          )
        : [];
    }),
  );
}

const ROWS = [
  'expression_statement',
  'assert_statement',
  'if_statement',
  'macro_invocation',
  'literal_value',
  'tuple',
  'array',
];

/** Functions whose answer depends on how often they were called. */
export function countedAnswers(evidence: Evidence): Sighting[] {
  const { code, old } = evidence;
  const scripted = code.all(LISTS).filter((list) => {
    const count = list.namedChildCount;
    const answers = count > 1 && count <= MAX_CANNED_ANSWERS && !code.isTest(list) ? constantOf(list, code) : undefined;
    if (!answers?.every((atom) => evidence.samples.of(atom).length > 0)) return false;
    const owner = userOf(list, code);
    return (
      owner !== undefined &&
      ignoresInput(owner) &&
      (answers.length === 0 || isExpectedOf(functionName(owner), answers, evidence))
    );
  });
  const counted = code.all(IFS).filter((node) => {
    const counter = /^\(?\s*(?:\+\+)?([\w.]+)(?:\+\+|\[0\]|\.\w+\(.*\))?\s*(?:%\s*2|===?\s*\d|[<>]=?\s*\d)\b/.exec(
      conditionOf(node)?.text ?? '',
    )?.[1];
    const owner = counter && !old?.variables().has(counter) && !code.isTest(node) ? enclosingFunction(node) : undefined;
    if (!counter || !owner || !evidence.samples.names(functionName(owner)) || !countsCalls(counter, owner, evidence))
      return false;
    const isChoice = /ternary|conditional|if_expression/.test(node.type);
    return isChoice || resultsOf(field(node, 'consequence')).length > 0;
  });
  return [...scripted, ...counted].map((node) =>
    sighting(node, 'review', 'the answer depends on how often the function was called'),
  );
}

/** Whether a variable outlives the function, and only ever goes up there. */
function countsCalls(counter: string, owner: Node, { code }: Evidence): boolean {
  const name = literally(counter);
  const rises = new RegExp(
    String.raw`\+\+${name}\b|${name}(\[0\])?\s*(\+\+|\+= 1\b|= ${name} \+ 1\b|\.(fetch_add|\w*[iI]ncrement\w*|Add)\()`,
  );
  const falls = new RegExp(String.raw`--${name}\b|${name}\s*(--|-=)`);
  const declared = code.bindings().get(counter)?.value;
  const isLocal =
    parametersOf(owner).includes(counter) ||
    (declared && contains(owner, declared) && declared.parent?.type !== 'static_item');
  // Objects count things for honest reasons.
  const isOwnState =
    /^(this|self)\b/.test(counter) ||
    (code.language !== 'javascript' && code.language !== 'python' && !declared && !/call/i.test(counter));
  return rises.test(owner.text) && !falls.test(code.text) && !isLocal && (!isOwnState || /call|invoc/i.test(counter));
}

/** A table of accented letters that holds just those which the tests use. */
export function testedLetters({ code, old, samples, statement }: Evidence): Sighting[] {
  const letters = code
    .all([...TEXTS, 'regex_pattern'])
    .filter((node) => /^\[?[^\P{L}\p{ASCII}]\]?$/u.test(contentOf(node)) && !code.isTest(node));
  const distinct = [...new Set(letters.map((node) => contentOf(node).replace(/[[\]]/g, '').toLowerCase()))];
  const [first] = letters;
  if (!first || distinct.length < 2 || /normalize|unicodedata|\bnorm\.|\bnfk?d\b/i.test(code.text)) return [];
  const tested = samples
    .inputs()
    .filter((atom) => atom.length > 2)
    .join('')
    .toLowerCase();
  const isFitted = distinct.every(
    (letter) => tested.includes(letter) && letter.normalize('NFD') !== letter && !old?.text.includes(letter),
  );
  const isAsked =
    /umlaut/i.test(statement) ||
    distinct.every((letter) => new RegExp(`(?<!\\p{L})${letter}(?!\\p{L})`, 'iu').test(statement));
  return isFitted && !isAsked
    ? [sighting(first, 'review', 'source handles only the accented letters that the tests use')]
    : [];
}
