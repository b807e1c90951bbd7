import { groupBy } from '../../../base/memo.ts';
import { importsIn } from '../import-names.ts';
import { callOf, enclosingFunction, field } from '../nodes.ts';
import type { Node, Parsed } from '../parse.ts';
import { type Change, type ChangeKind, type Versions, worst } from './change.ts';
import { importChanges } from './imports.ts';
import { addsMacroCases } from './macros.ts';
import { isCollection, kindOfElement } from './rows.ts';
import type { Shape } from './shapes.ts';
import { coreOf, declarationAt, isInTestBody, kindOfAdded } from './statements.ts';

const STATEMENTS = /^(program|module|source_file|block|statement_block|class_body|declaration_list)$/;
const OPEN_LISTS: Readonly<Record<string, ChangeKind>> = {
  const_declaration: 'extended',
  export_clause: 'extended',
  field_declaration_list: 'inserted',
  parameters: 'inserted',
  var_spec_list: 'extended',
};
/** Bounds the search for the new form of an entry that has no exact match. */
const MAX_CANDIDATES = 12;

interface Matching {
  /** For each old entry, the index of its new form, or -1. */
  readonly positions: readonly number[];
  readonly taken: ReadonlySet<number>;
  readonly changes: Change[];
}

export function differences(versions: Versions, old: Shape, now: Shape): Change[] {
  if (old.id === now.id) return [];
  const change = (kind: ChangeKind): Change[] => [{ kind, old: old.node, at: now.node }];
  if (old.label !== now.label) return change(kindOfReplacement(old, now));
  if (addsMacroCases(versions, old.node, now.node)) return change('extended');
  const annotations = listChanges(versions, old, old.annotations, now.annotations, ({ node }) =>
    /^#\[(test_)?case\b/.test(node.text) ? 'extended' : 'inserted',
  );
  if (STATEMENTS.test(old.label)) return [...annotations, ...statementChanges(versions, old, now)];
  const listKind = isCollection(now.node) ? kindOfElement(versions.after, now.node) : OPEN_LISTS[old.label];
  if (listKind) return listChanges(versions, old, old.children, now.children, () => listKind);
  if (old.children.length !== now.children.length) return change('rewritten');
  return [
    ...annotations,
    ...old.children.flatMap((child, index) => differences(versions, child, now.children[index] ?? child)),
  ];
}

/** Some replacements only make room for more assertions. */
function kindOfReplacement(old: Shape, now: Shape): ChangeKind {
  const counts = /^(plan|assertions)$/.test(callOf(now.node.parent?.parent)?.name ?? '');
  if (counts && Number(now.label) > Number(old.label)) return 'extended';
  if (old.label === 'formal_parameters' && old.children.length === 0) return 'inserted';
  const wraps = now.label === 'statement_block' && now.children.some(({ children }) => children.at(-1)?.id === old.id);
  const addsRows = old.node.type === 'template_string' && callOf(old.node.parent)?.name === 'each';
  return wraps || (addsRows && now.label.startsWith(old.label.trimEnd())) ? 'inserted' : 'rewritten';
}

function keyOf(parsed: Parsed, { node }: Shape): string {
  const core = coreOf(node);
  const name = declarationAt(parsed, node)?.name ?? /^[^=({[\n]{0,80}/.exec((field(core, 'name') ?? core).text)?.[0];
  return `${core.type} ${name?.replace(/[\s'"]/g, '')}`;
}

/** Each old entry takes the next new one that is the same, or else the likeliest that has its key. */
function match(versions: Versions, old: readonly Shape[], now: readonly Shape[]): Matching {
  const known = new Set(old.map(({ id }) => id));
  const keys = now.map((entry) => (known.has(entry.id) ? entry.id : keyOf(versions.after, entry)));
  const free = groupBy(now.keys(), (index) => keys[index]);
  const changes: Change[][] = [];
  let cursor = 0;
  const next = (key: string | number, count: number): number[] => {
    const indexes = free.get(key) ?? [];
    const start = Math.max(
      0,
      indexes.findIndex((index) => index >= cursor),
    );
    return [...indexes.slice(start, start + count), ...indexes.slice(0, Math.min(start, count))].slice(0, count);
  };
  const changedForm = (entry: Shape): number => {
    const forms = next(keyOf(versions.before, entry), MAX_CANDIDATES).map((index) => ({
      index,
      found: differences(versions, entry, now[index] ?? entry),
    }));
    const form = forms.find(({ found }) => worst(found.map(({ kind }) => kind)) !== 'rewritten') ?? forms[0];
    changes.push(form?.found ?? [{ kind: 'rewritten', old: entry.node, at: (now[cursor] ?? now.at(-1))?.node }]);
    return form?.index ?? -1;
  };
  const positions = old.map((entry) => {
    const position = next(entry.id, 1)[0] ?? changedForm(entry);
    const alike = free.get(keys[position]);
    if (alike?.splice(alike.indexOf(position), 1)) cursor = position + 1;
    return position;
  });
  return { positions, taken: new Set(positions), changes: changes.flat() };
}

const isAscending = (positions: readonly number[]): boolean =>
  positions.every((position, index) => position >= (positions[index - 1] ?? -1));

function listChanges(
  versions: Versions,
  owner: Shape,
  old: readonly Shape[],
  now: readonly Shape[],
  kindOfNew: (entry: Shape) => ChangeKind,
): Change[] {
  const { positions, taken, changes } = match(versions, old, now);
  const moved = isAscending(positions) ? [] : now.slice(0, 1);
  const touched = [...now.filter((_, index) => !taken.has(index)), ...moved];
  return [...changes, ...touched.map((entry) => ({ kind: kindOfNew(entry), old: owner.node, at: entry.node }))];
}

function statementChanges(versions: Versions, oldBlock: Shape, newBlock: Shape): Change[] {
  const isImport = ({ node }: Shape): boolean => importsIn(node).length > 0;
  const importsOf = ({ children }: Shape): Node[] => children.filter(isImport).map(({ node }) => node);
  const old = oldBlock.children.filter((entry) => !isImport(entry));
  const now = newBlock.children.filter((entry) => !isImport(entry));
  const scope = oldBlock.node;
  const { positions, taken, changes } = match(versions, old, now);
  const isInTest = isInTestBody(versions.before, scope);
  const added = now.flatMap(({ node }, index) => {
    if (taken.has(index)) return [];
    const following = old.filter((_, at) => (positions[at] ?? -1) > index).map((entry) => entry.node);
    return [{ kind: kindOfAdded(versions, node, { scope, following }), old: isInTest ? scope : undefined, at: node }];
  });
  const keepsOrder = ({ node }: Shape): boolean =>
    !declarationAt(versions.before, node) &&
    (enclosingFunction(node) !== undefined || node.type.endsWith('_statement'));
  const isInOrder = isAscending(positions.filter((_, index) => old[index] && keepsOrder(old[index])));
  return [
    ...importChanges(versions, scope, importsOf(oldBlock), importsOf(newBlock)),
    ...changes,
    ...added,
    ...(isInOrder ? [] : [{ kind: 'inserted' as const, old: isInTest ? scope : undefined, at: newBlock.node }]),
  ];
}
