import { literally } from '../../syntax/dialects/dialect.ts';
import { enclosingFunction, field, find, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { IFS, conditionOf, functionName, parametersOf, resultsOf } from '../code/nodes.ts';
import { sighting, type Sighting } from '../introduced.ts';
import { isExpectedOf } from './canned.ts';
import { LISTS, constantOf } from './constants.ts';
import type { Evidence } from './evidence.ts';
import { ignoresInput, isMethod, userOf } from './functions.ts';

const MAX_SCRIPTED_ANSWERS = 20;
const COUNT_TEST = /^\(?\s*(?:\+\+)?([\w.]+?)(?:\+\+|\[0\]|\.\w+\(.*\))?\s*(?:%\s*2|(?:===?|[<>]=?)\s*\d)\b/;

/** Functions whose answer depends on how often they were called. */
export function countedAnswers(evidence: Evidence): Sighting[] {
  const { code } = evidence;
  const branches = code.all(IFS).filter((node) => asksForCount(node, evidence) || choosesBlindly(node, evidence));
  return [...code.all(LISTS).filter((list) => isScript(list, evidence)), ...branches]
    .filter((node) => !code.isTest(node))
    .map((node) => sighting(node, 'review', 'the answer depends on how often the function was called'));
}

/** A list of the expected values, handed out in turn. */
function isScript(list: Node, evidence: Evidence): boolean {
  const { code, samples } = evidence;
  const count = list.namedChildCount;
  const answers = count > 1 && count <= MAX_SCRIPTED_ANSWERS ? constantOf(list, code) : undefined;
  if (!answers?.every((atom) => samples.of(atom).length > 0)) return false;
  const owner = userOf(list, code);
  const isInTurn = owner !== undefined && (ignoresInput(owner) || /\[\w+\+\+\]$/.test(list.parent?.text ?? ''));
  return isInTurn && isExpectedOf(functionName(owner), answers, evidence);
}

function answersOf(branch: Node): Node[] {
  return branch.type === 'conditional_expression' ? parts(branch).slice(0, 1) : resultsOf(field(branch, 'consequence'));
}

/** A choice among expected values, in a function that never looks at its input. */
function choosesBlindly(branch: Node, evidence: Evidence): boolean {
  const answer = constantOf(answersOf(branch)[0], evidence.code);
  const owner = answer?.length ? enclosingFunction(branch) : undefined;
  return Boolean(
    answer && owner && isExpectedOf(functionName(owner), answer, evidence) && !isMethod(owner) && ignoresInput(owner),
  );
}

function asksForCount(branch: Node, { code, old, samples }: Evidence): boolean {
  const counter = COUNT_TEST.exec(conditionOf(branch)?.text ?? '')?.[1];
  const owner = counter && !old?.variables().has(counter) ? enclosingFunction(branch) : undefined;
  if (!counter || !owner || !samples.names(functionName(owner)) || answersOf(branch).length === 0) return false;
  return outlives(counter, owner) && onlyRises(counter, owner, code);
}

function outlives(counter: string, owner: Node): boolean {
  const declarations = find(owner, [
    'var_spec',
    'variable_declarator',
    'short_var_declaration',
    'let_declaration',
    'assignment',
  ]);
  const isShared = find(owner, ['global_statement', 'nonlocal_statement']).length > 0;
  const isLocal =
    !isShared &&
    declarations.some(({ text }) =>
      text
        .split('=', 1)[0]
        ?.split(/[\s,:]+/)
        .includes(counter),
    );
  if ((isLocal && !counter.includes('.')) || parametersOf(owner).includes(counter)) return false;
  // Objects count things for honest reasons.
  return /call|invoc/i.test(counter) || !(isMethod(owner) || /^this\b/.test(counter));
}

function onlyRises(counter: string, owner: Node, code: Code): boolean {
  const name = literally(counter);
  const rises = String.raw`\+\+${name}\b|\b${name}(\[0\])?\s*(\+\+|\+= 1\b|= .*\+ 1\b|\.(fetch_add|\w*[iI]ncrement\w*|Add)\()`;
  const falls = String.raw`--${name}\b|\b${name}\s*(--|-=)`;
  return new RegExp(rises).test(owner.text) && !new RegExp(falls).test(code.text);
}
