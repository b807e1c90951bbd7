import { posix } from 'node:path';
import { functionName } from '../mutants/mutate-reach.ts';
import { bindingsAt, occurrencesOf } from '../syntax/bindings.ts';
import { importsIn } from '../syntax/import-names.ts';
import { callOf, contains, enclosingFunction, field, find, FUNCTIONS, parts } from '../syntax/nodes.ts';
import { type OutlinedTest, outlineHelper } from '../syntax/outline.ts';
import type { Node, Parsed } from '../syntax/parse.ts';
import { type Equality, type Prober, textOf } from './languages/prober.ts';
import { certainlyDecides, mayBeWildcard } from './plant-certainty.ts';

/** A helper that fails its caller unless one of its arguments exactly equals something. */
export interface Comparer {
  readonly name: string;
  readonly position: number;
  readonly file: Parsed;
  readonly definition: Node;
}

/** Elsewhere no code can reach the comparison that a helper makes, or a name may mean several functions. */
const LANGUAGES = ['javascript', 'python'];

/** The comparers of a test file, and of the helper files that it imports. */
export function comparersOf(parsed: Parsed, helpers: readonly Parsed[], prober: Prober): Comparer[] {
  if (!LANGUAGES.includes(parsed.language)) return [];
  const defined = [parsed, ...helpers].flatMap((file) =>
    find(file.root, FUNCTIONS)
      .filter((node) => !enclosingFunction(node))
      .map((node) => ({ file, node, name: functionName(node) })),
  );
  return defined.flatMap(({ file, node, name }) => {
    const isAlone = defined.filter((other) => other.name === name).length === 1;
    const position = name && isAlone ? comparedParameter(file, node, prober) : -1;
    return name && position >= 0 ? [{ name, position, file, definition: node }] : [];
  });
}

function comparedParameter(file: Parsed, definition: Node, prober: Prober): number {
  // A caller need not wait for these.
  if (/^async\b|\.resolves\b/.test(definition.text) || definition.type.startsWith('generator')) return -1;
  const helper = outlineHelper(file, definition);
  const parameters = parts(field(definition, 'parameters')).map(({ text }) => /^\w*/.exec(text)?.[0] ?? '');
  // A method of an argument is no assertion, whatever it is called.
  const isOfArgument = (node: Node): boolean =>
    parameters.some((name) => name !== 't' && name === callOf(node)?.path[0]);
  const compared = helper.assertions
    .filter((node) => !isOfArgument(node) && certainlyDecides(file, prober, helper, node))
    .flatMap((node) => prober.equalities(file, helper, node))
    .flatMap(({ sides: [expected, actual] }) => (mayBeWildcard(file, helper, actual) ? [] : textOf(file, expected)));
  const position = parameters.findLastIndex(
    (name) => compared.includes(name) && occurrencesOf(file, name, definition).length === 2,
  );
  return parameters.slice(0, position).includes('') ? -1 : position;
}

/** A test's calls of comparers, as the comparisons that they stand for. */
export function delegatedEqualities(parsed: Parsed, test: OutlinedTest, comparers: readonly Comparer[]): Equality[] {
  if (comparers.length === 0) return [];
  const imports = parts(parsed.root).flatMap(importsIn);
  return find(test.body, ['call_expression', 'call']).flatMap((node) => {
    const { path = [], args = [] } = callOf(node) ?? {};
    const comparer = comparers.find(({ name }) => name === path.join('.'));
    const expected = comparer && args[comparer.position];
    if (!expected || args.some(({ type }) => /spread|splat|keyword/.test(type))) return [];
    const [binding, another] = bindingsAt(parsed, comparer.name, node);
    const isMeant =
      comparer.file === parsed
        ? binding !== undefined && contains(binding.binder, comparer.definition)
        : imports.some(
            ({ module, name, local }) =>
              name === comparer.name &&
              local === name &&
              module.split(/[./]/).includes(posix.parse(comparer.file.path).name),
          );
    if (!isMeant || another || (binding && binding.scope.id !== parsed.root.id)) return [];
    const actual = args.findLast((arg) => arg !== expected) ?? node;
    return [{ node, sides: [[expected], [actual]], isOneWay: true }];
  });
}
