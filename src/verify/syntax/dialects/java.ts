import { callOf, field, parts } from '../nodes.ts';
import type { Node } from '../parse.ts';
import { type Declared, type Dialect, marksAmong, titleByName } from './dialect.ts';

const TEST = /^@([\w.]+\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b/;
const MARKS = {
  skip: /^@([\w.]+\.)?(Disabled\w*|Enabled\w+|Ignore)\b|^@Test\b.*\benabled\s*=\s*false/s,
  'expected-failure': /^@([\w.]+\.)?Test\b.*\bexpected\w*\s*=/s,
};

export function annotationsOf(declaration: Node): Node[] {
  return parts(parts(declaration).find(({ type }) => type === 'modifiers'));
}

function declared(node: Node): Declared | undefined {
  const annotations = annotationsOf(node);
  const isSuite = node.type === 'class_declaration';
  const title = titleByName(node);
  const isJUnit3 = title.name.startsWith('test') && field(node.parent?.parent, 'superclass')?.text.endsWith('TestCase');
  if (!isSuite && !isJUnit3 && !annotations.some(({ text }) => TEST.test(text))) return undefined;
  const marks = marksAmong(annotations, MARKS);
  return { ...title, kind: isSuite ? 'suite' : 'test', node, body: field(node, 'body'), marks };
}

function isAssertion(node: Node): boolean {
  if (node.type === 'assert_statement') return true;
  if (field(node.parent, 'object')?.id === node.id) return false;
  return callOf(node)?.path.some((word) => /^(assert|verify|fail$)/.test(word)) ?? false;
}

export const java: Dialect = {
  declarations: ['method_declaration', 'class_declaration'],
  declared,
  markOfCall: (path) => (/(^|\.)assum(e[A-Z]\w*|ingThat)$|^Assumptions\.abort$/.test(path) ? 'skip' : undefined),
  isAssertion,
  reported: (patterns) =>
    String.raw`([\w.]+\.)?${patterns.slice(0, -1).join('(?:[$.]|::)')}::${patterns.at(-1)}([([{].*)?`,
};
