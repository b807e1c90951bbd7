import { bindingsAt } from '../../syntax/bindings.ts';
import { importsIn } from '../../syntax/import-names.ts';
import { ancestors, callOf, field, inserting, parts } from '../../syntax/nodes.ts';
import type { OutlinedTest } from '../../syntax/outline.ts';
import type { Node, Parsed } from '../../syntax/parse.ts';
import { capitalized, type Equality, equalityOf, type Prober } from './prober.ts';

const DEEP_EQUAL = /^(reflect\.DeepEqual|(bytes|slices|maps|cmp)\.Equal)$/;
const TESTIFY = /^github\.com\/stretchr\/testify\/(assert|require)$/;
const FAILURE = /^\w+\.(Errorf?|Fatalf?|Fail|FailNow)\(/;

function localName({ root }: Parsed, module: RegExp): string | undefined {
  return parts(root)
    .flatMap(importsIn)
    .find((each) => module.test(each.module))?.local;
}

/** Whether a name is this test's own `*testing.T`. */
function isOwnT(parsed: Parsed, test: OutlinedTest, name: string | undefined, place: Node): boolean {
  const [binding, another] = bindingsAt(parsed, name ?? '', place);
  return !another && binding?.scope.id === test.body?.parent?.id && /\*(\w+\.)?T$/.test(binding?.binder.text ?? '');
}

/** The comparisons of which any mismatch makes a condition true. */
function mismatches(check: Node, condition: Node | undefined): Equality[] {
  const [left, right] = parts(condition);
  const operator = field(condition, 'operator')?.text;
  if (operator === '||') return [...mismatches(check, left), ...mismatches(check, right)];
  const diff = callOf(parts(field(field(check, 'initializer'), 'right'))[0]);
  if (operator === '!=' && diff?.path.join('.') === 'cmp.Diff')
    return diff.args.length === 2 && right?.text === '""' ? equalityOf(check, diff.args[0], diff.args[1]) : [];
  if (operator === '!=') return equalityOf(check, right, left);
  const call = operator === '!' ? callOf(left) : undefined;
  return call?.args.length === 2 && DEEP_EQUAL.test(call.path.join('.'))
    ? equalityOf(check, call.args[1], call.args[0])
    : [];
}

function equalities(parsed: Parsed, test: OutlinedTest, node: Node): Equality[] {
  const { path = [], name = '', args = [] } = callOf(node) ?? {};
  const [start = ''] = path;
  if (/^(Equal|EqualValues|Exactly)f?$/.test(name)) {
    const isTestify = parts(parsed.root)
      .flatMap(importsIn)
      .some(({ module, local }) => local === start && TESTIFY.test(module));
    const isGenuine = isTestify && bindingsAt(parsed, start, node).length === 0;
    return isGenuine && isOwnT(parsed, test, args[0]?.text, node) ? equalityOf(node, args[1], args[2]) : [];
  }
  const [statement, , block, check] = ancestors(node);
  const isFirst = statement?.previousNamedSibling === null && field(check, 'consequence')?.id === block?.id;
  if (!check || !isFirst || !FAILURE.test(node.text) || !isOwnT(parsed, test, start, node)) return [];
  return mismatches(check, field(check, 'condition'));
}

export const go: Prober = {
  equalities,
  // The branch before an `else` fails the test, so a passing test takes the `else`.
  runsThrough: (_parsed, outer, inner) =>
    field(outer, 'alternative')?.id === inner.id && FAILURE.test(parts(field(outer, 'consequence'))[0]?.text ?? ''),
  sentinel(parsed, _passing, { name, actual, expected }) {
    const testing = localName(parsed, /^testing$/);
    if (!testing) return undefined;
    const testify = localName(parsed, TESTIFY);
    const check = testify
      ? `${testify}.Equal(t, "${expected}", "${actual}")`
      : `if got, want := "${actual}", "${expected}"; got != want {\n\t\tt.Errorf("got %q, want %q", got, want)\n\t}`;
    const title = `Test${capitalized(name)}`;
    return { title, edit: inserting(parsed.text.length, `\nfunc ${title}(t *${testing}.T) {\n\t${check}\n}\n`) };
  },
};
