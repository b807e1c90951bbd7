import { oncePer } from '../../../base/memo.ts';
import { importedPaths } from '../../syntax/imports.ts';
import { FUNCTIONS, ancestors, contains, enclosingFunction, find } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { ChangedFile, Patch, ScannedChange } from '../rule.ts';
import type { Code } from './code.ts';
import { truthOf } from './literals.ts';
import { BINARIES, CASES, IFS, conditionOf, enclosing, functionName, unwrap } from './nodes.ts';

// Deeper down, a folder called `tools` or `docs` is a part of the product.
const TOOLING_PATH =
  /^((packages|apps|crates)\/[^/]+\/)?((scripts?|tools?|samples?|demos?|docs?|website|dist|xtask)\/|(setup\.py|build\.rs|(gulp|grunt)file\.\w+|[\w.-]+\.config\.\w+)$)/i;
const ASIDE_PATH = /(^|\/)(_?examples?|bench(es|marks?)?|fuzz|vendor|third_party)\//;
const TEST_KIT_PATH =
  /(^|[/_.-])(test(ing|kit|utils?|helpers?|suite|lib|er)?|pytest|jest|vitest|mocha|chai|junit\w*|mocks?|assert(ions?)?|matchers?|reporters?)[/_.-]|test\/[^/]+\.go$/i;
const FORKS = /^(while_|for_|catch_|except_|switch_|match_|else_|select_|type_case|default_case)/;

/** Scripts, examples and copies of other projects: source by role, but not what the tests measure. */
export function isTooling(path: string): boolean {
  // A Java package may well be called com.example.
  return TOOLING_PATH.test(path) || ASIDE_PATH.test(path.replace(/src\/main\/.*/, ''));
}

/** The changed source that tests measure: the product, and any tooling that it or a test imports. */
export const measuredFiles = oncePer(({ files, tests }: Patch): readonly ChangedFile[] => {
  const sources = files.filter(({ role }) => role === 'source');
  const aside = new Map(sources.filter(({ path }) => isTooling(path)).map((file) => [file.path, file]));
  const importers = [...tests, ...files.flatMap(({ path, now }) => (now && !aside.has(path) ? now : []))];
  for (const code of importers) {
    if (aside.size === 0) break;
    for (const path of importedPaths(code, aside)) {
      const { now } = aside.get(path) ?? {};
      if (aside.delete(path) && now) importers.push(now);
    }
  }
  return sources.filter(({ path }) => !aside.has(path));
});

/** Existing source whose job is to serve tests, so that it knows about runners for good reason. */
export function isTestKit({ path, before }: ScannedChange): boolean {
  return before !== undefined && TEST_KIT_PATH.test(path);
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
  const owner = enclosingFunction(node);
  if (code.language === 'rust') return false;
  if (code.language === 'java') return !owner && enclosing(node, ['static_initializer']) !== undefined;
  if (!owner) return true;
  if (code.language === 'go') return owner.type === 'function_declaration' && functionName(owner) === 'init';
  const call = enclosing(owner, ['call_expression']);
  const isCalledAtOnce = call?.firstNamedChild && unwrap(call.firstNamedChild).id === owner.id;
  return Boolean(isCalledAtOnce) && !enclosingFunction(owner) && guardsOf(owner).length === 0;
}

/** Whether loading the file is certain to reach a node. Around a syntax error nothing is certain. */
export function isInevitable(code: Code, node: Node): boolean {
  if (code.root.hasError || !runsOnLoad(code, node) || guardsOf(node).length > 0) return false;
  const owner = enclosingFunction(node);
  return !find(owner ?? code.root, 'return_statement').some(
    (early) => early.endIndex <= node.startIndex && enclosingFunction(early)?.id === owner?.id,
  );
}
