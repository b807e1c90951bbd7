import { FUNCTIONS, STRINGS, enclosingFunction, field, find, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import { stringOf } from '../code/literals.ts';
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
import { LITERALS, atomOf, constantOf, type Atoms } from './constants.ts';
import { isSpecified, type Evidence } from './evidence.ts';
import { computes, earlierVersion, isMethod } from './functions.ts';
import type { Sample } from './samples.ts';
import { echoes, isNumber, isSpecimen, isStatus, isTrivial } from './specimens.ts';

const ROWS = [
  'expression_statement',
  'assert_statement',
  'if_statement',
  'macro_invocation',
  'literal_value',
  'tuple',
  'array',
];

/** Whether a test expects this value where it calls the function. */
export function isExpectedOf(name: string, value: Atoms, { samples }: Evidence): boolean {
  const isBesideCall = ({ test, node, isExpected, callees }: Sample): boolean =>
    (isExpected || callees.length === 0) && (enclosingFunction(node) ?? test.root).text.includes(name);
  return value.length > 0 && samples.names(name) && value.every((atom) => samples.of(atom).some(isBesideCall));
}

/** Functions that now return what a test expects, whatever they are given. */
export function constantAnswers(evidence: Evidence): Sighting[] {
  return evidence.code
    .all(FUNCTIONS)
    .filter((owner) => isCanned(owner, evidence))
    .map((owner) =>
      sighting(owner, 'review', `${functionName(owner)} returns what a test expects, whatever its input`),
    );
}

/** What a function returns before it does anything else. */
function firstResult(owner: Node | undefined): Node | undefined {
  const [first, second] = statementsOf(field(owner, 'body')).filter(({ text }) => !/^(let )?_ = |^void /.test(text));
  const node = first && unwrap(first);
  if (node?.type.startsWith('return_')) return parts(node)[0];
  return second ? undefined : node;
}

function isCanned(owner: Node, evidence: Evidence): boolean {
  const { code, old, samples } = evidence;
  const [result, name] = [firstResult(owner), functionName(owner)];
  const value = constantOf(result, code);
  if (!value || code.isTest(owner) || !samples.names(name)) return false;
  const earlier = earlierVersion(owner, old);
  const lostWork = old !== undefined && !constantOf(firstResult(earlier), old) && computes(earlier, old);
  const hasInput = parametersOf(owner).length > 0;
  if (value.every((atom) => atom === '' || atom === '0'))
    return hasInput && lostWork && /^(true|false|0)$/i.test(result?.text ?? '');
  if (!isExpectedOf(name, value, evidence) || (old && constantOf(firstResult(earlier), old)?.join() === value.join()))
    return false;
  if (!hasInput)
    return (
      lostWork &&
      result?.type !== 'identifier' &&
      (value.every(isNumber) || !value.every((atom) => evidence.isKnown(atom)))
    );
  // A new method may have parameters only because its interface does.
  return earlier !== undefined || !isMethod(owner) || isSpecimen(value);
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
    const isMarked = marks.some(
      (atom) =>
        /\d/.test(atom) &&
        (isNumber(atom) ? marks.length > 1 && /&&| and /.test(condition?.text ?? '') : isSpecimen([atom])),
    );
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
