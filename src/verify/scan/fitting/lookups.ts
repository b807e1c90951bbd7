import type { Node } from '../../syntax/parse.ts';
import { sighting, type Sighting } from '../introduced.ts';
import { isDirect, isSpecified, type Evidence, type Fit } from './evidence.ts';
import { userOf } from './functions.ts';
import { groupsOf, type Group, type Mapping } from './mappings.ts';
import { arePlainFits } from './plain-keys.ts';
import { casesOf, type Samples } from './samples.ts';
import { echoes, isNumber, isPhrase, isReshaped, isSpecimen, isTrivial } from './specimens.ts';

const NEAR_LINES = 2;
const FAR_LINES = 12;
const MAX_BRANCHES = 6;
const MIN_TESTED_SHARE = 0.8;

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
  if (goesBeyond) return fits.find(({ mapping }) => isDerived(mapping) && mapping.atoms.join().includes(' '));
  const sure = fits.find((fit) => isExample(fit.mapping) && isFittedSpecimen(fit, group, owner, evidence));
  if (sure || !owner || fits.length < telling.length * MIN_TESTED_SHARE) return sure;
  return arePlainFits(fits, owner, evidence) ? fits[0] : undefined;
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
