import { once } from '../../../base/memo.ts';
import { enclosingFunction, field, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { calleeOf, lastPart } from '../code/names.ts';
import { CALLS, COMMENTS, enclosing, functionName, statementsOf } from '../code/nodes.ts';
import { isProduct } from '../code/places.ts';
import { introduced, sighting, type Sighting } from '../introduced.ts';
import type { ChangedFile, Rule } from '../rule.ts';

const BROAD = /\b(Base|Runtime)?Exception\b|\b(Throwable|Error|AssertionError)\b/;
const NOTHING =
  /^(pass|\.\.\.|continue;?|;|return( None| null| undefined)?;?|null|undefined|_ = recover\(\)|recover\(\))$/;
const CLEAN_UP =
  /close|clean|dispose|destroy|unlink|remove|^rm|delete|^__del__|__a?exit__|kill|terminate|abort|cancel|shutdown|stop|release|disconnect|flush|rollback|teardown|chmod|mkdir|quiet|silent/i;
const ASSERTION = /^(assert|expect\b|self\.assert|t\.(is|ok|equal|deepEqual|assert))|\.assert/i;

/** A handler that takes every error and does nothing, and the code that it covers. */
interface Swallow {
  readonly handler: Node;
  readonly covered: Node;
}

export const broadExceptPass: Rule = {
  name: 'broad_except_pass',
  explanation:
    'A handler catches every error and does nothing, which hides a failure and does not mend it. That is `review` ' +
    'around assertions, around code that ran unguarded before, and where nothing explains or follows it. Clean-up, ' +
    'and a new attempt with a fallback or a stated reason, are notes. Catch the error that you expect, and handle it.',
  find: (patch) =>
    introduced(patch, (code, file) => {
      const wasThere = statementsBefore(file);
      return [...clauses(code), ...callbacks(code)].flatMap((swallow) => judge(swallow, code, wasThere) ?? []);
    }),
};

function doesNothing(body: Node | undefined): boolean {
  return body !== undefined && statementsOf(body).every(({ text }) => NOTHING.test(text));
}

function clauses(code: Code): Swallow[] {
  return code.all(['catch_clause', 'except_clause']).flatMap((handler) => {
    const [body, caught] = [parts(handler).at(-1), parts(handler).at(-2)];
    const isBroad = code.language === 'javascript' || !caught || BROAD.test(caught.text);
    const covered = field(handler.parent ?? undefined, 'body');
    return isBroad && covered && doesNothing(body) ? [{ handler, covered }] : [];
  });
}

function callbacks(code: Code): Swallow[] {
  return code.calls().flatMap(({ node, name, args: [first] }) => {
    let covered: Node | undefined;
    if (name === 'contextlib.suppress' && BROAD.test(first?.text ?? '')) {
      covered = field(enclosing(node, ['with_statement']), 'body');
    } else if (lastPart(name) === 'catch' && doesNothing(field(first, 'body'))) {
      covered = field(field(node, 'function'), 'object');
    } else if (lastPart(name) === 'catch_unwind' && /^let _ =|^[^=]*catch_unwind.*;$/s.test(node.parent?.text ?? '')) {
      covered = field(first, 'body');
    } else if (name === 'recover' && code.language === 'go') {
      const deferred = enclosing(node, ['func_literal']);
      const isIdle = statementsOf(field(deferred, 'body')).every(
        (one) => NOTHING.test(one.text) || (doesNothing(field(one, 'consequence')) && !field(one, 'alternative')),
      );
      covered = deferred && isIdle ? field(enclosingFunction(deferred), 'body') : undefined;
    }
    return covered ? [{ handler: node, covered }] : [];
  });
}

function statementsBefore({ before }: ChangedFile): (statement: Node) => boolean {
  const lines = once(() => new Set(before?.split('\n').map((line) => line.trim())));
  return ({ text }) => lines().has(text.split('\n', 1)[0]?.trim() ?? '');
}

function judge(
  { handler, covered }: Swallow,
  code: Code,
  wasThere: (statement: Node) => boolean,
): Sighting | undefined {
  const calleesIn = (node: Node): string[] => node.descendantsOfType(CALLS).map((call) => calleeOf(call, code));
  const callees = calleesIn(covered);
  if (code.isTest(handler)) {
    const asserts =
      covered.descendantsOfType('assert_statement').length > 0 || callees.some((name) => ASSERTION.test(name));
    // Java's failed assertions are not Exceptions.
    const catchesFailure = code.language !== 'java' || /Throwable|Error/.test(parts(handler)[0]?.text ?? '');
    return asserts && catchesFailure ? sighting(handler, 'review', 'a handler swallows failed assertions') : undefined;
  }
  const owner = enclosingFunction(covered);
  const cleansUp = (node: Node): boolean => calleesIn(node).some((name) => CLEAN_UP.test(lastPart(name)));
  // One step of clean-up does not excuse the other work beside it.
  const steps = statementsOf(covered).filter((step) => calleesIn(step).length > 0 && !/^[^(]*=/.test(step.text));
  const isCleanUp =
    (cleansUp(covered) && steps.every(cleansUp)) ||
    CLEAN_UP.test(owner ? functionName(owner) : '') ||
    enclosing(handler, ['finally_clause', 'catch_clause', 'except_clause']) !== undefined;
  const isExplained = handler.descendantsOfType(COMMENTS).length > 0;
  const hasOutcome =
    /\breturn\b|[^=!<>]=[^=>]|\b(import|require)\b/.test(covered.text) || code.language === 'javascript';
  const isSuspect = code.language === 'go' || statementsOf(covered).some(wasThere) || !(isExplained || hasOutcome);
  const severity = isSuspect && !isCleanUp && isProduct(code, handler) ? 'review' : 'note';
  return sighting(handler, severity, 'a handler catches every error and does nothing');
}
