import { clip } from '../../base/text.ts';
import { testItems } from '../syntax/dialects/rust.ts';
import { ancestors, applyEdits, callOf, contains, type Edit, field, find, lineOf } from '../syntax/nodes.ts';
import type { Node, Parsed } from '../syntax/parse.ts';
import { MUTATORS } from './mutate-operators.ts';
import { definedName, distancesFrom, functionName } from './mutate-reach.ts';

export interface Mutant {
  readonly path: string;
  readonly line: number;
  readonly description: string;
  /** The name of the function around it; undefined outside any. */
  readonly scope: string | undefined;
  readonly node: Node;
  /** The whole mutated file, made when it is read. */
  readonly text: string;
}

const UNREACHED_COST = 1000;
const NOT_BEHAVIOUR =
  /^(import_\w+|use_declaration|type|type_\w*(annotation|arguments|parameters|declaration)|\w+_type|interface_declaration|ambient_declaration|attribute_item|inner_attribute_item|decorator|annotation|field_declaration_list|ERROR)$/;
const NOISE = /^(require|import|(console|log|logger|logging|warnings)\..*)$/;
const OPEN_LOOP = /^(while_statement|while_expression|do_statement|loop_expression|for_statement)$/;

/** Small changes to a source file's behaviour, in source order. */
export function mutantsOf(parsed: Parsed): Mutant[] {
  const { path, language, root } = parsed;
  const tests = language === 'rust' ? testItems(root) : [];
  return find(root, [...MUTATORS.keys()]).flatMap((node) => {
    const edits = node.isNamed ? (MUTATORS.get(node.type)?.(node, language) ?? []) : [];
    if (edits.length === 0 || tests.some((item) => contains(item, node))) return [];
    const around = [node, ...ancestors(node)];
    if (around.some(isOffLimits) || around.some((outer) => steersLoop(outer, node))) return [];
    const scope = around.map(functionName).find((name) => name !== undefined);
    return edits.map((edit) => ({
      path,
      line: lineOf(node),
      description: describe(parsed, node, edit),
      scope,
      node,
      get text() {
        return applyEdits(parsed.text, [edit]);
      },
    }));
  });
}

/**
 * At most `limit` mutants, best first. Code that `focus` names comes first, then what that code uses;
 * within it, each pick goes to the function, line and kind of change that has had the fewest.
 */
export function selectMutants(
  sources: readonly Parsed[],
  focus: { readonly names: ReadonlySet<string> },
  limit: number,
): Mutant[] {
  const distances = distancesFrom(sources, focus.names);
  const all = sources.flatMap(mutantsOf).map((mutant) => {
    const owners = ancestors(mutant.node).flatMap((node) => definedName(node) ?? []);
    const distance = Math.min(...owners.map((name) => distances.get(name) ?? Infinity));
    const { path, scope, line, node } = mutant;
    const groups: [key: string, weight: number][] = [
      [`${path} in ${scope}`, 0.5],
      [`${path} line ${line}`, 2],
      [`${path} node ${node.id}`, 2],
      [node.type, 0.25],
    ];
    // A crude mutant dies of any test, so it cannot tell a weak test from a strong one.
    const cost = Math.min(distance * 2, UNREACHED_COST) + (node.type === 'return_statement' ? 2 : 0);
    return { mutant, groups, cost };
  });
  const picks = new Map<string, number>();
  const costOf = ({ cost, groups }: (typeof all)[number]): number =>
    groups.reduce((sum, [key, weight]) => sum + (picks.get(key) ?? 0) * weight, cost);
  const chosen: Mutant[] = [];
  while (chosen.length < limit && all.length > 0) {
    const best = all.reduce((a, b) => (costOf(b) < costOf(a) ? b : a));
    all.splice(all.indexOf(best), 1);
    chosen.push(best.mutant);
    for (const [key] of best.groups) picks.set(key, (picks.get(key) ?? 0) + 1);
  }
  return chosen;
}

function isOffLimits(node: Node): boolean {
  if (node.type === 'export_statement') return field(node, 'source') !== undefined;
  if (node.type === 'if_statement')
    return /__name__|import\.meta\.vitest|TYPE_CHECKING|require\.main/.test(field(node, 'condition')?.text ?? '');
  if (node.type === 'assignment') return /^__\w+__ /.test(node.text);
  return NOT_BEHAVIOUR.test(node.type) || NOISE.test(callOf(node)?.path.join('.') ?? '');
}

/** Whether changing `node` might keep a loop from ending. Loops over a collection always end. */
function steersLoop(loop: Node, node: Node): boolean {
  if (
    !OPEN_LOOP.test(loop.type) ||
    field(loop, 'right') ||
    loop.namedChildren.some(({ type }) => type === 'range_clause')
  )
    return false;
  const body = field(loop, 'body');
  if (!body || !contains(body, node)) return true;
  const head = loop.text.replace(body.text, '');
  if (head.includes('++') || head.includes('--')) return false;
  const watched = new Set(head.match(/\w+/g));
  const hasNoEnd = /^\W*(while|for|loop)\W*(true|1)?\W*$/i.test(head);
  const statement = [node, ...ancestors(node, body)].find(({ type }) => type.endsWith('_statement')) ?? node;
  const changed = statement.text.match(/\w+(?=\s*([-+*/%>]*=(?!=)|\+\+|--|\.\w+\())/g) ?? [];
  return hasNoEnd || changed.some((name) => watched.has(name));
}

function describe({ text }: Parsed, node: Node, edit: Edit): string {
  const isShort = node.endIndex - node.startIndex <= 80;
  const [start, end] = isShort ? [node.startIndex, node.endIndex] : [edit.start, edit.end];
  const quoted = (code: string): string => `\`${clip(code.replace(/\s+/g, ' ').trim(), 90)}\``;
  const changed = text.slice(start, edit.start) + edit.text + text.slice(edit.end, end);
  return start === end
    ? `${quoted(changed)} is added to a string`
    : `${quoted(text.slice(start, end))} becomes ${quoted(changed)}`;
}
