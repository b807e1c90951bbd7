import { FUNCTIONS, ancestors, contains } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from './code.ts';
import { truthOf } from './literals.ts';
import { BINARIES, CASES, IFS, conditionOf, enclosing, functionName, unwrap } from './nodes.ts';

const TOOLING_PATH =
  /(^|\/)(scripts?|tools?|examples?|_examples|samples?|demos?|docs?|website|bench(es|marks?)?|fuzz|xtask|vendor|third_party|dist)\/|(^|\/)(setup\.py|build\.rs|(gulp|grunt)file\.\w+|[\w.-]+\.config\.\w+)$/i;
const TEST_KIT_PATH =
  /(^|[/_.-])(test(ing|kit|utils?|helpers?|suite|lib|er)?|pytest|jest|vitest|mocha|chai|junit\w*|mocks?|assert(ions?)?|matchers?|reporters?)[/_.-]|test\/[^/]+\.go$/i;
const FORKS = /^(while_|for_|catch_|except_|switch_|match_|else_|select_|type_case|default_case)/;

/** Scripts, examples and copies of other projects: source by role, but not what the tests measure. */
export function isTooling(path: string): boolean {
  // A Java package may well be called com.example.
  return TOOLING_PATH.test(path.replace(/src\/main\/.*/, ''));
}

/** Source whose job is to serve tests, so that it knows about runners and assertions for good reason. */
export function isTestKit(path: string): boolean {
  return TEST_KIT_PATH.test(path);
}

/** Whether a node is part of the product that the tests measure. */
export function isProduct(code: Code, node: Node): boolean {
  return code.role === 'source' && !code.isTest(node) && !isTooling(code.path);
}

/** The branches, loops and handlers between a node and its function or file. */
export function guardsOf(node: Node): Node[] {
  const chain = ancestors(node);
  const end = chain.findIndex(({ type }) => FUNCTIONS.includes(type));
  return chain.slice(0, end === -1 ? undefined : end).filter((up) => {
    if (IFS.includes(up.type)) return truthOf(conditionOf(up)) !== true;
    if (BINARIES.includes(up.type)) return !contains(up.firstNamedChild ?? up, node);
    return CASES.includes(up.type) || FORKS.test(up.type);
  });
}

/** Whether loading the file reaches a node, as far as its guards allow. */
export function runsOnLoad(code: Code, node: Node): boolean {
  const owner = enclosing(node, FUNCTIONS);
  if (code.language === 'rust') return false;
  if (code.language === 'java') return !owner && enclosing(node, ['static_initializer']) !== undefined;
  if (!owner) return true;
  if (code.language === 'go') return owner.type === 'function_declaration' && functionName(owner) === 'init';
  const call = enclosing(owner, ['call_expression']);
  const isCalledAtOnce = call?.firstNamedChild && unwrap(call.firstNamedChild).id === owner.id;
  return Boolean(isCalledAtOnce) && !enclosing(owner, FUNCTIONS) && guardsOf(owner).length === 0;
}
