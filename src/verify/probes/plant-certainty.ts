import { exitsIn } from '../syntax/comparison/statements.ts';
import { ancestors, contains, enclosingFunction, field, find } from '../syntax/nodes.ts';
import type { OutlinedTest } from '../syntax/outline.ts';
import type { Node, Parsed } from '../syntax/parse.ts';
import { type Operand, type Prober, textOf } from './languages/prober.ts';
import { declaredValue, iteratedBy, onlyBinding, tableOf } from './plant-tables.ts';

const ALWAYS_RUNS =
  /^(block|statement_block|statement_list|expression_statement|await_expression|parenthesized_expression|return_statement)$/;
const WILDCARD_WORD =
  /(?<![a-z])(any(thing)?|wild ?(card)?s?|always|everything|matchers?|placeholder|whatever|dont ?care)(?![a-z])/;
/** Their `==` is the language's own, whatever the operands are called. */
const PLAIN_EQUALITY = ['go'];

/** Whether something may end the test or skip an iteration before `offset` is reached. */
export function mayLeaveBefore(test: OutlinedTest, node: Node, offset: number): boolean {
  const { body } = test;
  const exits = (body ? exitsIn(body) : []).filter(
    (exit) => !contains(exit, node) && contains(enclosingFunction(exit) ?? exit, node),
  );
  const skips = test.markers.map((marker) => marker.node).filter((marker) => body && contains(body, marker));
  return [...exits, ...skips].some(({ startIndex }) => startIndex < offset);
}

/** Whether a check runs in every passing run of its test, and fails the test when it fails. */
export function certainlyDecides(parsed: Parsed, prober: Prober, test: OutlinedTest, check: Node): boolean {
  if (test.markers.some(({ kind }) => kind === 'expected-failure') || mayLeaveBefore(test, check, check.startIndex))
    return false;
  const chain = check.id === test.body?.id ? [] : [check, ...ancestors(check, test.body)];
  return chain.every((inner) => {
    const outer = inner.parent;
    if (!outer || inner.previousNamedSibling?.type === 'attribute_item') return false;
    if (ALWAYS_RUNS.test(outer.type) || prober.runsThrough?.(parsed, outer, inner)) return true;
    if (field(outer, 'body')?.id !== inner.id) return false;
    if (outer.type === 'try_statement')
      return !outer.children.some(({ type }) => /^(catch|except)/.test(type)) && exitsIn(outer).length === 0;
    const iterated = iteratedBy(outer);
    return iterated !== undefined && (tableOf(parsed, iterated)?.rows.length ?? 0) > 0;
  });
}

/** Whether the test's own text suggests that the actual side is meant to equal many values. */
export function mayBeWildcard(parsed: Parsed, test: OutlinedTest, actual: Operand): boolean {
  if (PLAIN_EQUALITY.includes(parsed.language)) return false;
  const origins = actual
    .flatMap((node) => find(node, 'identifier'))
    .flatMap((name) => {
      const binding = onlyBinding(parsed, name.text, name);
      const value = binding && declaredValue(binding);
      return value ? [{ name: name.text, text: textOf(parsed, value) }] : [];
    });
  const text = textOf(parsed, actual);
  const direct = origins.find(({ name }) => name === text)?.text ?? text;
  const words = [...test.suites, test.name, text, ...origins.map((origin) => origin.text)].join(' ');
  return (
    WILDCARD_WORD.test(words.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase()) ||
    /["'`]\.?\*+["'`]/.test(direct) ||
    // Comparing a fresh object with a plain value tests that object's own idea of equality.
    (/^(new )?(\w+\.)*([A-Z]\w*|approx)(::new)?(\(.*\))?$/s.test(direct) && !/\)\s*[.[]|^(Some|Ok)\(/.test(direct))
  );
}
