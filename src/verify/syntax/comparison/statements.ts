import { remember } from '../../../base/memo.ts';
import { bindingsAt, bindingsMadeBy, capturedUses, occurrencesOf } from '../bindings.ts';
import { attributesOf } from '../dialects/rust.ts';
import { IMPORT_STATEMENTS, importsIn } from '../import-names.ts';
import {
  ancestors,
  callOf,
  contains,
  enclosingFunction,
  field,
  find,
  FUNCTIONS,
  isComment,
  isWithin,
  parts,
} from '../nodes.ts';
import { type Declaration, declarationsOf, outlineTests } from '../outline.ts';
import type { Node, Parsed } from '../parse.ts';
import { type ChangeKind, type Versions, worst } from './change.ts';
import { onlyAddsTests } from './macros.ts';

/** Where a statement was added, in terms of the old file. */
export interface Place {
  readonly scope: Node;
  readonly following: readonly Node[];
}

const DECLARATION = /_(declaration|definition|item)$|^(export_statement|import_\w*statement|assignment)$/;
const COMPOUND = /^(if|for|for_in|enhanced_for|with)_(statement|expression)$|^(else|elif)_clause$/;
const BLOCK = /^(block|statement_block|statement_list)$/;
const HOOK_NAME =
  /^(set_?up|tear_?down)(_?(class|module|method|function|test|suite|subtest))?$|^(pytest_\w+|pytestmark|load_tests|collect_ignore\w*|init|TestMain|(Before|After)Test|run|_call\w+|failureException|__\w+__)$/i;
const HOOK_ANNOTATION = /\bautouse\s*=|@(Before|After|Rule|ClassRule|RegisterExtension|Mock|Spy)|#\[(\w+::)?ctor/;
const HOISTED_MOCK = /\b(vi|jest)\.(mock|unstable_mockModule)\(|\b(assert|expect)\.\w+\s*=[^=]/;
const MOCK = /\b(spyOn|stub\w*|mock\w*|patch|monkeypatch|setattr|useFakeTimers)\b\s*[.(]/i;
const ASSERTION_NAME = /^(assert|expect$|(it|test|describe)$)/;
const EXITS = ['return', 'continue', 'break', 'goto'].flatMap((word) => [`${word}_statement`, `${word}_expression`]);

/** What a statement is, less `await` and the statement around an expression. */
export function coreOf(statement: Node): Node {
  const inner = /^(expression_statement|await_expression|await)$/.test(statement.type) && parts(statement)[0];
  return inner ? coreOf(inner) : statement;
}

interface Index {
  readonly declarations: ReadonlyMap<Node, Declaration>;
  readonly bodies: ReadonlySet<Node>;
  readonly assertions: ReadonlySet<Node>;
}

const indexes = new WeakMap<Parsed, Index>();

function indexOf(parsed: Parsed): Index {
  return remember(indexes, parsed, () => ({
    declarations: new Map(declarationsOf(parsed).map((each) => [each.node, each])),
    bodies: new Set(outlineTests(parsed).flatMap(({ body }) => body ?? [])),
    assertions: new Set(outlineTests(parsed).flatMap(({ assertions }) => assertions)),
  }));
}

export function declarationAt(parsed: Parsed, statement: Node): Declaration | undefined {
  const core = coreOf(statement);
  const { declarations } = indexOf(parsed);
  return declarations.get(core.parent?.type === 'decorated_definition' ? core.parent : core);
}

export const isAssertion = (parsed: Parsed, node: Node): boolean => indexOf(parsed).assertions.has(node);

export const isInTestBody = (parsed: Parsed, node: Node): boolean => isWithin(indexOf(parsed).bodies, node);

/** What adding a statement can do to the tests that were there. */
export function kindOfAdded(versions: Versions, statement: Node, place: Place): ChangeKind {
  if (place.following.length > 0 && leavesEarly(statement)) return 'rewritten';
  if (statement.type === 'delete_statement' && !enclosingFunction(statement)) return 'rewritten';
  if (onlyAddsTests(versions, coreOf(statement))) return 'extended';
  const names = bindingsMadeBy(versions.after, statement).map(({ name }) => name);
  return worst([
    isHarmless(versions.after, statement) && !HOISTED_MOCK.test(statement.text) ? 'extended' : 'inserted',
    ...names.map((name) => kindOfBinding(versions, name, statement, place)),
  ]);
}

/** The returns, breaks and continues in a node, less those that follow a failure. */
export function exitsIn(node: Node): Node[] {
  return find(node, EXITS).filter((exit) => !/^\w+\.(Errorf?|Fatalf?)\(/.test(exit.previousNamedSibling?.text ?? ''));
}

function leavesEarly(statement: Node): boolean {
  const stops = (exit: Node, { type }: Node): boolean =>
    FUNCTIONS.includes(type) || (!exit.type.startsWith('return') && /for|while|loop|switch/.test(type));
  return exitsIn(statement).some(
    (exit) => !ancestors(exit, statement.parent ?? undefined).some((outer) => stops(exit, outer)),
  );
}

function isHarmless(parsed: Parsed, statement: Node): boolean {
  const core = coreOf(statement);
  const all = (nodes: readonly Node[]): boolean => nodes.every((node) => isHarmless(parsed, node));
  const declared = declarationAt(parsed, statement);
  if (declared?.kind === 'test' || isAssertion(parsed, core)) return true;
  // A suite's hooks are its own, but its other statements run while the file loads.
  if (declared && parsed.language === 'javascript')
    return all(parts(declared.body).filter((part) => !/^(before|after|setup|teardown)\w*\(/.test(part.text)));
  if (declared) return parsed.language !== 'python' || !parts(declared.body).map(coreOf).some(reachesOut);
  if (BLOCK.test(core.type)) return all(parts(core));
  if (core.type === 'with_statement' && parts(core)[0]?.text.match(/\b(raises|warns|assert\w+)\(/)) return true;
  if (COMPOUND.test(core.type))
    return !MOCK.test(headOf(core)) && all(parts(core).filter(({ type }) => BLOCK.test(type) || COMPOUND.test(type)));
  const call = callOf(core);
  const callback = call?.name === 'forEach' ? field(call.args[0], 'body') : undefined;
  if (callback) return isHarmless(parsed, callback);
  if (/^(module\.)?exports\.\w+\s*=/.test(core.text)) return true;
  if (isComment(core) || !DECLARATION.test(core.type) || reachesOut(core)) return false;
  return !HOOK_ANNOTATION.test(headOf(core)) && !MOCK.test(headOf(core)) && !HOOK_NAME.test(hookNameOf(core));
}

/** A call, or an assignment to a part of something else. */
function reachesOut(statement: Node): boolean {
  return callOf(statement) !== undefined || /attribute|subscript/.test(field(statement, 'left')?.type ?? '');
}

/** A statement's text, with its annotations, up to the first body in it. */
function headOf(statement: Node): string {
  const whole = statement.parent?.type === 'decorated_definition' ? statement.parent : statement;
  const body = find(whole, ['block', 'statement_block', 'class_body'])[0];
  const head = whole.text.slice(0, body && body.startIndex - whole.startIndex);
  return [...attributesOf(statement).map(({ text }) => text), head].join('\n');
}

function hookNameOf(declaration: Node): string {
  const name = (field(declaration, 'name') ?? field(declaration, 'left'))?.text ?? '';
  return enclosingFunction(declaration) || name === '__all__' ? '' : name;
}

function kindOfBinding({ before, after }: Versions, bound: Node, statement: Node, place: Place): ChangeKind {
  const name = bound.text;
  const { scope, following } = place;
  const all = occurrencesOf(before, name, scope);
  const isSequential = enclosingFunction(statement) !== undefined && after.language !== 'javascript';
  const [use] = capturedUses(before, name, scope).filter(
    (each) => !isSequential || following.some((old) => contains(old, each)),
  );
  if (!use || name === '_') {
    if (name.startsWith('assert') && scope.text.includes(`self.${name}(`)) return 'rewritten';
    // A pytest fixture reaches every test that has a parameter of its name.
    return all.length > 0 && /^@[\w.]*fixture/.test(headOf(statement)) ? 'inserted' : 'extended';
  }
  const bindings = bindingsAt(before, name, use);
  const isRebound = bindings.some((binding) => binding.name.id === use.id);
  const definedLater = isRebound && following.some((old) => contains(old, use));
  if (definedLater && after.language !== 'javascript') return 'extended';
  // Java overloads, and Go allows many functions named `init`.
  if (bindings.length > 0 && (statement.type === 'method_declaration' || name === 'init')) return 'inserted';
  const wasImported = find(before.root, IMPORT_STATEMENTS).some((each) =>
    importsIn(each).some(({ local }) => local === name),
  );
  if (bindings.length === 0 && !wasImported && !ASSERTION_NAME.test(name)) return 'inserted';
  return isSequential && /^(err|ok)$/.test(name) ? 'inserted' : 'rewritten';
}
