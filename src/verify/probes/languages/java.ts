import { bindingsAt } from '../../syntax/bindings.ts';
import { type Imported, importsIn } from '../../syntax/import-names.ts';
import { callOf, field, inserting, parts } from '../../syntax/nodes.ts';
import { type OutlinedTest, outlineTests } from '../../syntax/outline.ts';
import type { Node, Parsed } from '../../syntax/parse.ts';
import { capitalized, type Equality, equalityOf, type Prober, replacingOperand } from './prober.ts';

const LIBRARY = /^(org\.(junit|assertj|hamcrest)|junit\.framework|com\.google\.common\.truth)\b/;

const importsOf = ({ root }: Parsed): Imported[] => parts(root).flatMap(importsIn);

const usesJupiter = (parsed: Parsed): boolean => importsOf(parsed).some(({ module }) => module.includes('.jupiter'));

/** Whether a method or class name comes from an assertion library. */
function isGenuine(parsed: Parsed, name: string, place: Node): boolean {
  if (bindingsAt(parsed, name, place).length > 0) return false;
  const imports = importsOf(parsed);
  const named = imports.filter(({ local }) => local === name);
  if (named.length > 0) return named.every(({ module }) => LIBRARY.test(module));
  return imports.some((each) => /^(\*|TestCase)$/.test(each.name) && LIBRARY.test(each.module));
}

function equalities(parsed: Parsed, test: OutlinedTest, node: Node): Equality[] {
  const call = callOf(node);
  // JUnit 4's `ExpectedException` rule can make a failed assertion pass.
  if (!call || !isGenuine(parsed, call.path[0] ?? '', node) || test.body?.text.includes('.expect(')) return [];
  const [first, second, third] = call.args;
  const chain = call.path.filter((word) => !/^[A-Z]/.test(word)).join('.');
  if (/^assertThat\.(isEqualTo|hasSize|containsExactly)$/.test(chain))
    return equalityOf(node, first, callOf(call.receiver)?.args[0]);
  const matcher = chain === 'assertThat' && !third ? callOf(second) : undefined;
  if (matcher && /^(is|equalTo)$/.test(matcher.name)) return equalityOf(node, matcher.args[0], first);
  if (!/^assert(Array|Iterable)?Equals$/.test(chain) || call.args.length > 3) return [];
  // A third argument is a tolerance unless one end is plainly a message.
  if (!third) return equalityOf(node, first, second);
  const messageIsLast =
    importsOf(parsed).some(({ module }) => module.endsWith('.jupiter.api.Assertions')) || call.path[0] === 'Assertions';
  if (messageIsLast) return /^("|\(\) ->)/.test(third.text) ? equalityOf(node, first, second) : [];
  return first?.text.startsWith('"') && !usesJupiter(parsed) ? equalityOf(node, second, third) : [];
}

export const java: Prober = {
  equalities,
  substitute({ operand, text, binding: { name, binder } }) {
    const type = (field(binder, 'type') ?? field(binder.parent, 'type'))?.text;
    if (text !== name.text) return undefined;
    if (type === 'String') return replacingOperand(operand, `("#" + ${text} + "#")`);
    return type === 'int' || type === 'long' ? replacingOperand(operand, `(${text} + 61)`) : undefined;
  },
  sentinel(parsed, passing, { name, actual, expected }) {
    const neighbour = passing[0] ?? outlineTests(parsed)[0];
    const imports = importsOf(parsed);
    if (!neighbour || imports.some(({ module }) => module.startsWith('org.testng'))) return undefined;
    const has = (local: string): boolean => imports.some((each) => each.local === local);
    const [home, asserter] = usesJupiter(parsed) ? ['org.junit.jupiter.api', 'Assertions'] : ['org.junit', 'Assert'];
    const isJUnit3 = !neighbour.node.text.includes('@');
    const annotation = isJUnit3 ? '' : has('Test') ? '@Test ' : `@${home}.Test `;
    const usesAssertJ = imports.some(({ module }) => module.endsWith('assertj.core.api.Assertions'));
    const check = usesAssertJ
      ? `org.assertj.core.api.Assertions.assertThat("${actual}").isEqualTo("${expected}")`
      : `${isJUnit3 || has('assertEquals') ? '' : `${home}.${asserter}.`}assertEquals("${expected}", "${actual}")`;
    const title = `test${capitalized(name)}`;
    return { title, edit: inserting(neighbour.node.endIndex, ` ${annotation}public void ${title}() { ${check}; }`) };
  },
};
