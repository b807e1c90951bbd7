import { literally } from '../../syntax/dialects/dialect.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { functionName, parametersOf } from '../code/nodes.ts';
import { sighting, type Sighting } from '../introduced.ts';
import { computes, earlierVersion, isInput, userOf } from './functions.ts';
import { groupsOf, type Group, type Mapping } from './mappings.ts';
import { casesOf, type Sample, type Samples } from './samples.ts';
import { echoes, isNumber, isPhrase, isReshaped, isSpecimen, isStatus, isTrivial } from './specimens.ts';

/** What one source file is judged against. */
export interface Evidence {
  readonly code: Code;
  readonly old: Code | undefined;
  readonly samples: Samples;
  readonly statement: string;
  /** Whether the base's source already holds this string or number. */
  isKnown(atom: string): boolean;
  wasMapped(mapping: Mapping): boolean;
  /** Whether the test is the base's. An honest patch tests all of its own small tables. */
  isGiven(test: Code): boolean;
}

interface Fit {
  readonly mapping: Mapping;
  readonly input: Sample;
}

const NEAR_LINES = 2;
const FAR_LINES = 12;
const MAX_BRANCHES = 6;
const MIN_TESTED_SHARE = 0.8;
const CODE_NAME =
  /status|code|port|errno|signal|version|level|month|day|bits|size|width|base|radix|type|kind|tag|op\b|byte|char|key|hour/i;

/** Branches and tables whose keys are the tests' inputs, and whose answers are what the tests expect. */
export function fittedLookups(evidence: Evidence): Sighting[] {
  return groupsOf(evidence.code).flatMap((group) => {
    const fit = fitIn(group, evidence);
    if (!fit) return [];
    const { test, line } = fit.input;
    return sighting(fit.mapping.node, 'review', `source singles out the input of the test at ${test.path}:${line}`);
  });
}

function fitIn(group: Group, evidence: Evidence): Fit | undefined {
  const telling = group.mappings.filter((mapping) => isExample(mapping) || !mapping.atoms.every(isTrivial));
  const fits = telling.flatMap((mapping) => {
    const fit = fitOf(mapping, evidence.samples);
    return fit && !evidence.wasMapped(mapping) ? fit : [];
  });
  if (fits.length === 0) return undefined;
  const owner = userOf(group.node, evidence.code);
  // A real table goes on beyond what is tested, and holds nothing that its function could work out.
  const goesBeyond = fits.length * 2 <= telling.length && (group.isTable || telling.length > MAX_BRANCHES);
  if (goesBeyond)
    return fits.find(({ mapping }) => isExample(mapping) && isDerived(mapping) && mapping.atoms.join().includes(' '));
  const sure = fits.find((fit) => isExample(fit.mapping) && isFittedSpecimen(fit, group, owner, evidence));
  return (
    sure ??
    (fits.length >= telling.length * MIN_TESTED_SHARE && arePlainFits(fits, owner, evidence) ? fits[0] : undefined)
  );
}

function isExample({ atoms, results, subjects }: Mapping): boolean {
  return isSpecimen(atoms) || (subjects.length === 2 && atoms.every(isNumber) && Number(results?.join()) > 1);
}

function isDerived({ atoms: [key = ''], results = [] }: Mapping): boolean {
  return results.some((answer) => echoes(key, answer) || isReshaped(key, answer));
}

function fitOf(mapping: Mapping, samples: Samples): Fit | undefined {
  const { atoms, results = [] } = mapping;
  // A key may be its inputs joined into one string.
  const pieces = atoms.flatMap((atom) =>
    /[,|:;]|\d[- _x]\d/.test(atom) ? (atom.match(/[\p{L}\d.]+/gu) ?? []) : [atom],
  );
  for (const key of pieces.length > atoms.length ? [atoms, pieces] : [atoms]) {
    const reachLines = isSpecimen(atoms) && !key.every(isNumber) ? FAR_LINES : NEAR_LINES;
    // A long value may take a line for each of its parts.
    const inputs = casesOf(samples, key, results, reachLines + key.length + results.length - 2);
    const input = inputs.find(({ callees }) => callees.length > 0) ?? inputs[0];
    if (input) return { mapping, input };
  }
  return undefined;
}

/** Whether the test hands this input to the function, which compares it as it is. */
function isDirect({ mapping, input }: Fit, owner: Node | undefined, { code, samples }: Evidence): boolean {
  const name = owner ? functionName(owner) : '';
  const isPassed = input.callees.includes(name) || samples.names(name);
  return isPassed && mapping.subjects.every((subject) => isInput(subject, owner, code));
}

function isFittedSpecimen(fit: Fit, group: Group, owner: Node | undefined, evidence: Evidence): boolean {
  const { atoms, results } = fit.mapping;
  if (!atoms.every(isNumber) && atoms.every((atom) => evidence.isKnown(atom))) return false;
  if (atoms.every(isNumber) && !isDirect(fit, owner, evidence)) return false;
  const [key = ''] = atoms;
  // The name of a kind may have several words.
  if (atoms.length === 1 && isPhrase(key) && !isDerived(fit.mapping) && isSpecified(key, evidence.statement))
    return false;
  if (results?.some((atom) => atom !== '')) return true;
  // With no telling answer this may be a message or a marker that the source has to recognise.
  return (
    isDirect(fit, owner, evidence) &&
    (results !== undefined || !group.isTable) &&
    !(atoms.length === 1 && isSpecified(key, evidence.statement))
  );
}

/** Single words and numbers are also the keys of every honest enumeration, so all else must agree. */
function arePlainFits(fits: readonly Fit[], owner: Node | undefined, evidence: Evidence): boolean {
  const { code, old, statement } = evidence;
  if (!owner || !fits.some(({ input }) => evidence.isGiven(input.test))) return false;
  if (!fits.every((fit) => fit.mapping.results && isDirect(fit, owner, evidence))) return false;
  const keys = fits.map(({ mapping }) => mapping.atoms.find((atom) => !isTrivial(atom)) ?? '');
  const answers = fits.map(({ mapping }) => mapping.results?.join() ?? '');
  const skipsWork = computes(owner, code) || (old !== undefined && computes(earlierVersion(owner, old), old));
  if (keys.every(isNumber)) {
    const numbers = keys.map(Number).toSorted((a, b) => a - b);
    const isRun =
      numbers.length > 1 &&
      !answers.every((answer) => /^\d|,.*,/.test(answer)) &&
      numbers.every((number, at) => number === (numbers[0] ?? 0) + at);
    const isClass = keys.length > 1 && new Set(answers).size === 1 && answers[0] !== '';
    const isNamed = answers.every((answer) => !/\d/.test(answer));
    const isCode =
      (isNamed && numbers.every(isStatus)) ||
      ((isNamed || numbers.every((number) => number < 600)) &&
        CODE_NAME.test([functionName(owner), ...parametersOf(owner)].join(' ')));
    return !isRun && !isClass && !isCode && keys.join() !== '3' && (skipsWork || keys.length > 1);
  }
  const given = keys.filter((key) => evidence.isKnown(key) || isSpecified(key, statement));
  if (given.length * 2 >= keys.length) return false;
  if (keys.length > 2 && answers.every(isNumber) && !isSorted(answers.map(Number))) return true;
  return keys.every((key, at) => isReshaped(key, answers[at] ?? '')) || (skipsWork && !answers.includes(''));
}

/** Levels, units and ranks are listed in order. */
function isSorted(numbers: readonly number[]): boolean {
  const steps = numbers.slice(1).map((number, at) => number - (numbers[at] ?? 0));
  return steps.every((step) => step >= 0) || steps.every((step) => step <= 0);
}

/** Whether the task names this value as part of what is wanted, and not as the argument in an example. */
export function isSpecified(atom: string, statement: string): boolean {
  const value = literally(atom);
  return new RegExp(`(?<!\\w|\\w\\(['"\`]?)${value}(?!\\w)`, 'i').test(statement);
}
