import { callOf, field, parts } from '../nodes.ts';
import type { Node } from '../parse.ts';
import { type Declared, type Dialect, marksAmong, titleByName, titleByValue } from './dialect.ts';

function declared(node: Node, enclosing: readonly Declared[]): Declared | undefined {
  const call = callOf(node);
  if (call) {
    const [title, callback] = call.args;
    if (call.name !== 'Run' || !title || callback?.type !== 'func_literal' || enclosing.length === 0) return undefined;
    const { name, pattern } = titleByValue(title);
    const reported = String.raw`${pattern.replaceAll(' ', '_')}(#\d+)?`;
    return { kind: 'test', name, pattern: reported, node, body: field(callback, 'body'), marks: [] };
  }
  const { name, pattern } = titleByName(node);
  if (!/^(Test|Fuzz|Example)(?![a-z])/.test(name) || name === 'TestMain') return undefined;
  // A testify suite's method runs as a subtest of whichever test starts the suite.
  const prefix = node.type === 'method_declaration' ? String.raw`\w+/` : '';
  return { kind: 'test', name, pattern: prefix + pattern, node, body: field(node, 'body'), marks: [] };
}

function isAssertion(node: Node): boolean {
  const path = callOf(node)?.path.join('.') ?? '';
  return (
    /^(?!fmt\.|log\.|err\w*\.|\w+Err\.)\w+\.(Errorf?|Fatalf?|Fail|FailNow)$/.test(path) ||
    /^(assert|require)(?!\.New$)|^(s|suite)\.(Require|Assert|Equal|NotEqual|True|False|Nil|NotNil|NoError|Len|Contains)/.test(
      path,
    )
  );
}

export const go: Dialect = {
  declarations: ['function_declaration', 'method_declaration', 'call_expression'],
  declared,
  fileMarks: (root) =>
    marksAmong(
      root.namedChildren.filter((node) => node.startIndex < (parts(root)[0]?.startIndex ?? 0)),
      { skip: /^\/\/(go:build| \+build) / },
    ),
  markOfCall: (path) => (/^(t|tt|tb|f|\w+\.T)\.Skip(f|Now)?$/.test(path) ? 'skip' : undefined),
  isAssertion,
  reported: (patterns) => patterns.join('/'),
};
