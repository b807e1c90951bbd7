import { field, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import { modulePath, type Binding } from './bindings.ts';
import { stringOf } from './literals.ts';
import { CALLS, MEMBERS, argumentsOf, firstField, unwrap } from './nodes.ts';

interface Scope {
  bindings(): ReadonlyMap<string, Binding>;
}

const MAX_STEPS = 12;
const GLOBAL = /^(globalThis|global|builtins|__builtins__|java\.lang|sys\.modules)\./;
export const LOADER =
  /^(require|import|__import__|importlib\.import_module|process\.getBuiltinModule|sys\.modules\.get)$/;
const GETTER = /^(getattr|Reflect\.get)$/;
const INDEXED = /subscript|index_expression|array_access/;

/** An expression as a dotted path, with `()` for a call on the way and `?` for a part that is computed. */
export function nameOf(expression: Node | undefined, scope: Scope, steps = MAX_STEPS): string {
  if (!expression || steps === 0) return '?';
  const node = unwrap(expression);
  if (node.type === 'identifier') return resolve(node.text, scope, steps);
  if (CALLS.includes(node.type)) return resultName(node, scope, steps);
  if (!MEMBERS.includes(node.type))
    return /identifier$|^(this|self|import|meta_property)$/.test(node.type) ? node.text : '?';
  const [object, ...rest] = parts(node);
  const last = rest.at(-1);
  if (!last) return object?.text ?? '?';
  const member = INDEXED.test(node.type) ? (stringOf(last) ?? '?') : last.text;
  return `${nameOf(object, scope, steps - 1)}.${member}`.replace(GLOBAL, '');
}

export function calleeOf(call: Node, scope: Scope, steps = MAX_STEPS): string {
  if (call.type === 'macro_invocation') return `${field(call, 'macro')?.text}!`;
  if (call.type !== 'method_invocation')
    return nameOf(firstField(call, 'function', 'constructor', 'type'), scope, steps);
  const [object, name] = [field(call, 'object'), field(call, 'name')];
  return object ? `${nameOf(object, scope, steps)}.${name?.text}`.replace(GLOBAL, '') : nameOf(name, scope, steps);
}

export function lastPart(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

function resolve(name: string, scope: Scope, steps: number): string {
  const binding = scope.bindings().get(name);
  if (!binding) return name;
  if (!binding.value) return binding.path.join('.').replace(GLOBAL, '');
  const origin = nameOf(binding.value, scope, steps - 1);
  // A variable that holds a computed value is no alias.
  return /\?|\(\)/.test(origin) && !/^(Runtime|\w*[eE]rror)\b/.test(origin)
    ? name
    : [origin, ...binding.path].join('.');
}

function resultName(call: Node, scope: Scope, steps: number): string {
  const callee = calleeOf(call, scope, steps - 1);
  if (callee.endsWith('.bind')) return callee.slice(0, -'.bind'.length);
  if (LOADER.test(callee)) return modulePath(stringOf(argumentsOf(call)[0]) ?? '?');
  if (!GETTER.test(callee)) return `${callee}()`;
  const [object, key] = argumentsOf(call);
  return `${nameOf(object, scope, steps - 1)}.${stringOf(key) ?? '?'}`.replace(GLOBAL, '');
}
