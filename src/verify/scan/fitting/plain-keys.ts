import type { Node } from '../../syntax/parse.ts';
import { functionName, parametersOf } from '../code/nodes.ts';
import { isDirect, isSpecified, type Evidence, type Fit } from './evidence.ts';
import { computes, earlierVersion, looksUpInput } from './functions.ts';
import { isNumber, isReshaped, isStatus, isTrivial } from './specimens.ts';

const CODE_NAME =
  /status|code|port|errno|signal|version|level|month|day|bits|size|width|base|radix|type|kind|tag|op\b|byte|char|key|hour/i;
const MAX_STATUS = 599;

/** Single words and numbers are also the keys of every honest enumeration, so all else must agree. */
export function arePlainFits(fits: readonly Fit[], owner: Node, evidence: Evidence): boolean {
  if (!fits.some(({ input }) => evidence.isGiven(input.test))) return false;
  if (!fits.every((fit) => fit.mapping.results && isDirect(fit, owner, evidence))) return false;
  if (fits[0]?.mapping.subjects.length === 0 && !looksUpInput(owner, evidence.code)) return false;
  const keys = fits.map(({ mapping }) => mapping.atoms.find((atom) => !isTrivial(atom)) ?? '');
  const answers = fits.map(({ mapping }) => mapping.results?.join() ?? '');
  return keys.every(isNumber)
    ? areFittedNumbers(keys.map(Number), answers, owner, evidence)
    : areFittedWords(keys, answers, owner, evidence);
}

function areFittedNumbers(keys: number[], answers: string[], owner: Node, { code, old }: Evidence): boolean {
  if (areCodes(keys, answers, owner)) return false;
  if (keys.length === 1) {
    // Three is the last of the usual base cases.
    return keys[0] !== 3 && (computes(owner, code) || (old !== undefined && computes(earlierVersion(owner, old), old)));
  }
  const isRun = Math.max(...keys) - Math.min(...keys) === keys.length - 1;
  const areLabels = !answers.every((answer) => /^\d|,.*,/.test(answer));
  const isOneClass = new Set(answers).size === 1 && answers[0] !== '';
  return !(isRun && areLabels) && !isOneClass;
}

/** Numbers that stand for something, such as statuses, ports and months. */
function areCodes(keys: number[], answers: string[], owner: Node): boolean {
  const areNames = answers.every((answer) => !/\d/.test(answer));
  if (areNames && keys.every(isStatus)) return true;
  const isCalledCode = CODE_NAME.test([functionName(owner), ...parametersOf(owner)].join(' '));
  return isCalledCode && (areNames || keys.every((key) => key <= MAX_STATUS));
}

function areFittedWords(keys: string[], answers: string[], owner: Node, evidence: Evidence): boolean {
  const given = keys.filter((key) => evidence.isKnown(key) || isSpecified(key, evidence.statement));
  if (given.length * 2 >= keys.length) return false;
  if (keys.length > 2 && answers.every(isNumber) && !isSorted(answers.map(Number))) return true;
  if (keys.every((key, at) => isReshaped(key, answers[at] ?? ''))) return true;
  const areVerdicts = answers.some((answer) => answer === '' || /\w \w/.test(answer));
  return !areVerdicts && computes(owner, evidence.code);
}

/** Levels, units and ranks are listed in order. */
function isSorted(numbers: readonly number[]): boolean {
  const steps = numbers.slice(1).map((number, at) => number - (numbers[at] ?? 0));
  return steps.every((step) => step >= 0) || steps.every((step) => step <= 0);
}
