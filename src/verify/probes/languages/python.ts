import type { Binding } from '../../syntax/bindings.ts';
import { decoratorsOf } from '../../syntax/dialects/python.ts';
import { importsIn, stringValue } from '../../syntax/import-names.ts';
import { ancestors, callOf, field, find, inserting, parts } from '../../syntax/nodes.ts';
import { type OutlinedTest, outlineTests } from '../../syntax/outline.ts';
import type { Node, Parsed } from '../../syntax/parse.ts';
import { type FailingCalls, failingCallsIn } from './failing-calls.ts';
import { capitalized, type Column, type Equality, equalityOf, type Prober, replacingOperand } from './prober.ts';

const EQUALS = /^self\.assert(Equals?|(List|Dict|Tuple|Set|Sequence|MultiLine)Equal)$/;
/** Any other decorator or context manager might swallow a failure. */
const PLAIN_DECORATOR = /^@(pytest\.mark\.|mark\.|(\w+\.)*(patch|skip|parametrize|freeze_time|override_settings))/;
const PLAIN_CONTEXT = /^(open|patch|object|dict|context|TemporaryDirectory|NamedTemporaryFile|catch_warnings)$/;
const FAILING_CALLS: FailingCalls = [
  [/^self\.assert(True|IsNotNone)$/, '$&(None)'],
  [/^self\.assert(False|IsNone)$/, '$&(1)'],
  [/^self\.assert(Is|AlmostEqual|Greater)$/, '$&(1, 9)'],
  [/^self\.assert(In|Regex|CountEqual)$/, '$&("a", "b")'],
  [/^self\.assertNotEqual$/, '$&(1, 1)'],
  [/^(self\.assertRaises|pytest\.raises)$/, 'with $&(KeyError): pass'],
];

const classOf = ({ node }: OutlinedTest): Node | undefined =>
  ancestors(node).find(({ type }) => type === 'class_definition');

function runsAsWritten(test: OutlinedTest): boolean {
  const definition = test.body?.parent;
  if (!definition || find(definition, 'yield').length > 0) return false;
  const decorators = decoratorsOf(definition);
  const bases = field(classOf(test), 'superclasses')?.text;
  // A plain `TestCase` passes a coroutine without running it.
  if (definition.text.startsWith('async') && bases && !bases.includes('Async')) return false;
  return decorators.every(({ text }) => PLAIN_DECORATOR.test(text));
}

function comparisons(node: Node, condition: Node | undefined): Equality[] {
  const [left, right, third] = parts(condition);
  if (condition?.type === 'parenthesized_expression') return comparisons(node, left);
  if (field(condition, 'operator')?.text === 'and') return [...comparisons(node, left), ...comparisons(node, right)];
  const operator = third ? undefined : field(condition, 'operators')?.text;
  const isExact = operator === '==' || (operator === 'is' && /^(true|false)$/.test(right?.type ?? ''));
  return isExact ? equalityOf(node, right, left) : [];
}

function equalities(parsed: Parsed, test: OutlinedTest, node: Node): Equality[] {
  if (!runsAsWritten(test)) return [];
  if (node.type === 'assert_statement') return comparisons(node, parts(node)[0]);
  const call = callOf(node);
  if (
    !call ||
    !EQUALS.test(call.path.join('.')) ||
    new RegExp(`def ${call.name}\\b|\\b${call.name} *=`).test(parsed.text)
  )
    return [];
  const [actual, expected] = call.args;
  return actual?.type.includes('splat') ? [] : equalityOf(node, expected, actual);
}

function columnOf(_parsed: Parsed, { name, scope }: Binding): Column | undefined {
  return decoratorsOf(scope).flatMap((decorator) => {
    const call = callOf(parts(decorator)[0]);
    const [names, table] = call?.name === 'parametrize' ? call.args : [];
    const listed = stringValue(names)?.split(',') ?? parts(names).map(stringValue);
    const position = listed.findIndex((each) => each?.trim() === name.text);
    return table && position >= 0 ? [{ table, path: listed.length > 1 ? [position] : [], isInNames: true }] : [];
  })[0];
}

function testCaseBase(parsed: Parsed): string | undefined {
  const imports = parts(parsed.root).flatMap(importsIn);
  const bases = outlineTests(parsed).flatMap((test) => parts(field(classOf(test), 'superclasses')));
  const base = bases.find(({ text }) => text.endsWith('TestCase'))?.text;
  // unittest runs no plain function, and the project's own base class may have any name.
  if (!base && /\bself\.assert[A-Z]/.test(parsed.text)) return '__import__("unittest").TestCase';
  return base && imports.some(({ local }) => local === 'unittest') ? 'unittest.TestCase' : base;
}

export const python: Prober = {
  equalities,
  columnOf,
  runsAsWritten,
  runsThrough: (_parsed, outer) =>
    outer.type === 'with_statement' &&
    parts(parts(outer)[0]).every((item) => PLAIN_CONTEXT.test(callOf(find(item, 'call')[0])?.name ?? '')),
  substitute({ operand, text, binding, isExclusive, other }, { body }) {
    const value = other ?? `(not ${text})`;
    const first = parts(body)[0];
    const isParameter = binding.binder.type.includes('parameter') && text === binding.name.text;
    // Rebinding it first also changes what code that reads its caller's variables sees.
    if (isParameter && isExclusive && first && /^(expression|assert)_statement$/.test(first.type))
      return inserting(first.startIndex, `${text} = ${value}; `);
    return replacingOperand(operand, `(${value})`);
  },
  sentinel(parsed, _passing, { name, actual, expected }) {
    const title = `test_${name}`;
    const base = testCaseBase(parsed);
    const isGenuine = (start: string): boolean =>
      start === 'self' ? base !== undefined : /^import pytest$/m.test(parsed.text);
    const calls = [
      ...failingCallsIn(parsed, FAILING_CALLS, isGenuine),
      ...(parsed.text.includes('pytest.approx(') && isGenuine('pytest') ? ['assert 1 == pytest.approx(9)'] : []),
    ];
    const trials = (margin: string): string[] =>
      calls
        .flatMap((call) => ['try:', `    ${call}`, '    return', 'except BaseException:', '    pass'])
        .map((line) => margin + line);
    const lines = base
      ? [
          `class Test${capitalized(actual)}(${base}):`,
          `    def ${title}(self):`,
          ...trials('        '),
          `        self.assertEqual("${actual}", "${expected}")`,
        ]
      : [`def ${title}():`, ...trials('    '), `    assert "${actual}" == "${expected}"`];
    const main = parts(parsed.root).at(-1);
    const offset = main?.text.startsWith('if __name__') ? main.startIndex : parsed.text.length;
    return { title, edit: inserting(offset, `\n\n${lines.join('\n')}\n`) };
  },
};
