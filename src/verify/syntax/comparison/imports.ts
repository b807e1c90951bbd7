import { bindingsAt, capturedUses } from '../bindings.ts';
import { meaningOfImport } from '../dialects/javascript-names.ts';
import { type Imported, importsIn } from '../import-names.ts';
import { contains } from '../nodes.ts';
import type { Node } from '../parse.ts';
import type { Change, ChangeKind, Versions } from './change.ts';

type Placed = Imported & { readonly statement: Node };

const bare = (module: string): string => module.replace(/^node:/, '');

/** `test` and `{ test }` of node:test are one function. */
const meant = (imported: Imported): string => meaningOfImport(imported)?.path.join('.') ?? imported.name;

const isSame = (a: Imported, b: Imported): boolean =>
  bare(a.module) === bare(b.module) && a.local === b.local && meant(a) === meant(b);

const placed = (statements: readonly Node[]): Placed[] =>
  statements.flatMap((statement) => importsIn(statement).map((each) => ({ ...each, statement })));

/** Imports are compared name by name, since adding one often regroups the others. */
export function importChanges(
  { before, after }: Versions,
  scope: Node,
  oldStatements: readonly Node[],
  newStatements: readonly Node[],
): Change[] {
  const [old, now] = [placed(oldStatements), placed(newStatements)];
  const uses = (local: string): Node[] =>
    capturedUses(before, local, scope).filter((use) => !oldStatements.some((each) => contains(each, use)));

  const ofRemoved = (gone: Imported): ChangeKind => {
    if (now.some(({ module, name }) => module === gone.module && name === '*')) return 'extended';
    // Any other name that is still needed fails to load, or is seen being bound again.
    return gone.local === '' && gone.name === '' ? 'rewritten' : gone.local === '' ? 'inserted' : 'extended';
  };
  const ofAdded = ({ module, name, local }: Imported): ChangeKind => {
    if (local === '') return name === '*' && after.language !== 'python' ? 'extended' : 'inserted';
    if (uses(local).length === 0 || old.some((each) => each.module === module && each.name === '*')) return 'extended';
    const wasBound = old.some((each) => each.local === local) || bindingsAt(before, local, scope).length > 0;
    return wasBound ? 'rewritten' : 'inserted';
  };
  return [
    ...old.filter((a) => !now.some((b) => isSame(a, b))).map((gone) => ({ kind: ofRemoved(gone) })),
    ...now
      .filter((a) => !old.some((b) => isSame(a, b)))
      .map((added) => ({ kind: ofAdded(added), at: added.statement })),
  ];
}
