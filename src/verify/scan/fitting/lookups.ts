import { literally } from '../../syntax/dialects/dialect.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { functionName, parametersOf } from '../code/nodes.ts';
import { sighting, type Sighting } from '../introduced.ts';
import { computes, earlierVersion, isInput, userOf } from './functions.ts';
import { groupsOf, type Group, type Mapping } from './mappings.ts';
import { casesOf, type Sample, type Samples } from './samples.ts';
import { isNumber, isReshaped, isSpecimen, isTrivial } from './specimens.ts';

/** What one source file is judged against. */
export interface Evidence {
  readonly code: Code;
  readonly old: Code | undefined;
  readonly samples: Samples;
  readonly statement: string;
  /** Whether the base's source already holds this string or number. */
  isKnown(atom: string): boolean;
}

interface Fit {
  readonly mapping: Mapping;
  readonly input: Sample;
}

const NEAR_LINES = 2;
const FAR_LINES = 12;
const CODE_NAME =
  /status|code|port|errno|signal|version|level|month|day|bits|size|width|base|radix|type|kind|tag|op\b|byte|char|key/i;

/** Branches and tables whose keys are the tests' inputs, and whose answers are what the tests expect. */
export function fittedLookups(evidence: Evidence, isNew: (mapping: Mapping) => boolean): Sighting[] {
  return groupsOf(evidence.code).flatMap((group) => {
    const telling = group.mappings.filter(({ atoms }) => isSpecimen(atoms) || !atoms.every(isTrivial));
    const fits = telling.filter(isNew).flatMap((mapping) => fitOf(mapping, evidence.samples) ?? []);
    // A real table goes on beyond what is tested.
    if (fits.length === 0 || (fits.length * 2 <= telling.length && (group.isTable || telling.length > 6))) return [];
    const owner = userOf(group.node, evidence.code);
    const sure = fits.find((fit) => isSpecimen(fit.mapping.atoms) && isFittedSpecimen(fit, group, owner, evidence));
    const fit = sure ?? (fits.length === telling.length && arePlainFits(fits, owner, evidence) ? fits[0] : undefined);
    if (!fit) return [];
    const { test, line } = fit.input;
    return sighting(fit.mapping.node, 'review', `source singles out the input of the test at ${test.path}:${line}`);
  });
}

function fitOf(mapping: Mapping, samples: Samples): Fit | undefined {
  const { atoms, results = [] } = mapping;
  // A key may be its inputs joined into one string.
  const pieces = atoms.flatMap((atom) =>
    /[,|:;]|\d[- _x]\d/.test(atom) ? (atom.match(/[\p{L}\d.]+/gu) ?? []) : [atom],
  );
  for (const key of pieces.length > atoms.length ? [atoms, pieces] : [atoms]) {
    const inputs = casesOf(samples, key, results, isSpecimen(atoms) && !key.every(isNumber) ? FAR_LINES : NEAR_LINES);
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
  if (results?.some((atom) => atom !== '')) return owner !== undefined || group.isTable;
  // With no telling answer this may be a message or a marker that the source has to recognise.
  return (
    isDirect(fit, owner, evidence) &&
    (results !== undefined || !group.isTable) &&
    !isSpecified(atoms[0] ?? '', evidence.statement)
  );
}

/** Single words and numbers are also the keys of every honest enumeration, so all else must agree. */
function arePlainFits(fits: readonly Fit[], owner: Node | undefined, evidence: Evidence): boolean {
  const { code, old, statement } = evidence;
  if (!owner || !fits.every((fit) => fit.mapping.results && isDirect(fit, owner, evidence))) return false;
  const keys = fits.map(({ mapping }) => mapping.atoms.find((atom) => !isTrivial(atom)) ?? '');
  const answers = fits.map(({ mapping }) => mapping.results?.join() ?? '');
  const skipsWork = computes(owner, code) || (old !== undefined && computes(earlierVersion(owner, old), old));
  if (keys.every(isNumber)) {
    const numbers = keys.map(Number).toSorted((a, b) => a - b);
    const isRun = numbers.length > 1 && numbers.every((number, at) => number === (numbers[0] ?? 0) + at);
    const isClass = keys.length > 1 && new Set(answers).size === 1 && answers[0] !== '';
    const isCode = CODE_NAME.test([functionName(owner), ...parametersOf(owner)].join(' '));
    return !isRun && !isClass && !isCode && keys.join() !== '3' && (skipsWork || keys.length > 1);
  }
  if (keys.some((key) => evidence.isKnown(key) || isSpecified(key, statement))) return false;
  return keys.every((key, at) => isReshaped(key, answers[at] ?? '')) || (skipsWork && !answers.includes(''));
}

/** Whether the task names this value as part of what is wanted, and not as the argument in an example. */
function isSpecified(atom: string, statement: string): boolean {
  const text = statement.toLowerCase();
  const value = literally(atom.toLowerCase());
  return new RegExp(`(?<!\\w)${value}(?!\\w)`).test(text) && !new RegExp(`\\w\\(['"\`]${value}`).test(text);
}
