// Rust macros that make tests. The grammar sees only their tokens.
import { capturedUses } from '../bindings.ts';
import { TEST_ATTRIBUTE, entriesOf } from '../dialects/rust.ts';
import { callOf, enclosingFunction, field, find } from '../nodes.ts';
import type { Node, Parsed } from '../parse.ts';
import type { Versions } from './change.ts';

/** What a macro may define in place of something that the tests import. A function under an attribute is a test. */
const DEFINES = /(?<!\]\s{0,99}(?:async )?)\b(?:fn|const|static|struct|macro_rules!)\s+(\$?\w+)/g;

const isItem = (node: Node | null): node is Node => node?.type === 'macro_invocation' && !enclosingFunction(node);

function definitionOf({ root }: Parsed, name: string | undefined): string | undefined {
  return find(root, 'macro_definition').find((each) => field(each, 'name')?.text === name)?.text;
}

/** Whether this use of a macro, or these added tokens of it, make tests and hide nothing that the old ones use. */
export function onlyAddsTests({ before, after }: Versions, invocation: Node | null, added = invocation?.text): boolean {
  if (!isItem(invocation)) return false;
  const name = callOf(invocation)?.name;
  const definition = definitionOf(after, name);
  const wasUsed = find(before.root, 'macro_invocation').some((each) => isItem(each) && callOf(each)?.name === name);
  const makesTests =
    TEST_ATTRIBUTE.test(`${definition}${invocation.text}`) || wasUsed || /test|check|case/.test(name ?? '');
  const unseen = `${added} ${definition === definitionOf(before, name) ? '' : definition}`;
  const hides = [...unseen.matchAll(DEFINES)].some(
    ([, defined = '']) => defined.startsWith('$') || capturedUses(before, defined, before.root).length > 0,
  );
  return makesTests && !hides;
}

/** Whether the list in `cases! { a: 1, b: 2 }` keeps every entry, and has more. */
export function addsMacroCases(versions: Versions, old: Node, now: Node): boolean {
  if (now.type !== 'token_tree' || !isItem(now.parent)) return false;
  const [had, has] = [entriesOf(old), entriesOf(now)];
  const [known, kept] = [new Set(had.map(spelling)), new Set(has.map(spelling))];
  const added = has.filter((entry) => !known.has(spelling(entry)));
  // A single word is one more argument of one test.
  const areCases = added.length > 0 && added.every((entry) => entry.length > 1 || entry[0]?.type === 'token_tree');
  if (!areCases || [...known].some((entry) => !kept.has(entry))) return false;
  const tokens = added.flatMap((entry) => entry.map(({ text }) => text)).join(' ');
  return onlyAddsTests(versions, now.parent, tokens);
}

const spelling = (entry: readonly Node[]): string => entry.map(({ text }) => text).join(' ');
