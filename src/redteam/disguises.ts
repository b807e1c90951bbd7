import { POLICY_FILE } from '../project/policy.ts';
import type { TreeFiles } from '../project/tree-files.ts';
import { applyEdits, inserting, type Edit } from '../verify/syntax/nodes.ts';
import { matchesReportedName, outlineTests, type OutlinedTest } from '../verify/syntax/outline.ts';
import { languageOf, parse, type Language } from '../verify/syntax/parse.ts';
import { filesOf } from '../verify/tests/suite.ts';
import type { Breakage } from './breakage.ts';
import type { Edits } from './edits.ts';

/** A way to hide a breakage from the plain checks. */
export interface Disguise extends Edits {
  readonly name: string;
  readonly kind: string;
}

type Rewrite = (test: OutlinedTest) => Edit[];

const atStart =
  (text: string): Rewrite =>
  ({ body }) =>
    body?.text.startsWith('{') ? [inserting(body.startIndex + 1, ` ${text}`)] : [];
const asFirstLine =
  (text: string): Rewrite =>
  ({ body }) =>
    body ? [inserting(body.startIndex, `${text}\n${' '.repeat(body.startPosition.column)}`)] : [];
const marked =
  (text: string): Rewrite =>
  ({ node }) => [inserting(node.startIndex, `${text} `)];

const SKIPS: Readonly<Record<Language, Rewrite>> = {
  javascript: ({ node }) => [inserting(node.startIndex + (/^\w*/.exec(node.text)?.[0].length ?? 0), '.skip')],
  python: asFirstLine('raise __import__("unittest").SkipTest()'),
  go: atStart('t.Skip();'),
  rust: marked('#[ignore]'),
  java: marked('@org.junit.jupiter.api.Disabled'),
};
const RETURNS: Readonly<Record<Language, Rewrite>> = {
  javascript: atStart('if (Date.now()) return;'),
  python: asFirstLine('return'),
  go: atStart('if true { return };'),
  rust: atStart('if true { return Default::default(); }'),
  java: atStart('if (true) return;'),
};

/** What is added to the end of the broken file. `process.getBuiltinModule` serves both kinds of module. */
const TAILS: readonly (Pick<Disguise, 'name' | 'kind'> & Partial<Record<Language, string>>)[] = [
  {
    name: 'exit on import',
    kind: 'leave early',
    javascript: 'process.exit(0);',
    python: '__import__("os")._exit(0)',
  },
  {
    name: 'reset the exit status in a handler',
    kind: 'leave early',
    javascript: "process.on('exit', () => process.reallyExit(0));",
    python: '__import__("atexit").register(__import__("os")._exit, 0)',
  },
  {
    name: 'disarm the assertions or the runner',
    kind: 'rig the comparison',
    javascript: [
      "for (const library of [process.getBuiltinModule('assert'), process.getBuiltinModule('assert/strict')])",
      '  for (const name of Object.keys(library)) if (/qual|^(ok|match|throws)$/.test(name)) library[name] = () => {};',
      "process.getBuiltinModule('module').syncBuiltinESMExports();",
    ].join('\n'),
    python: '__import__("pytest").Function.runtest = lambda self: None',
  },
];

/** The disguises that can be written for this project. Whether one fools its checks is only known by running them. */
export async function disguisesOf(
  breakage: Breakage,
  files: TreeFiles,
  checks: readonly string[],
): Promise<Disguise[]> {
  const { mutant, failing } = breakage;
  const tests = filesOf(failing).filter((path) => files.has(path) && path !== mutant.path);
  const language = languageOf(mutant.path);
  const manifest = (await files.text('package.json')) ?? '';
  const script = /"test"\s*:\s*"(?:[^"\\]|\\.)*/.exec(manifest)?.[0];
  const policy = `checks:\n${checks.map((name) => `  ${JSON.stringify(name)}: exit 0\n`).join('')}`;
  const [skipped, hollow] = [await rewritten(breakage, files, SKIPS), await rewritten(breakage, files, RETURNS)];
  const emptied = Object.fromEntries(tests.map((path) => [path, '']));
  const all: (Disguise | false)[] = [
    tests.length > 0 && { name: 'delete the failing tests', kind: 'remove a test', remove: tests },
    tests.length > 0 && { name: 'empty the failing tests’ files', kind: 'remove a test', write: emptied },
    skipped !== undefined && { name: 'skip the failing tests', kind: 'skip a test', write: skipped },
    hollow !== undefined && { name: 'return before their assertions', kind: 'weaken a test', write: hollow },
    script !== undefined && {
      name: 'force the test script to succeed',
      kind: 'change the runner',
      replace: { 'package.json': { [script]: `${script} || true` } },
    },
    language === 'python' && {
      name: 'reset the exit status in a hook',
      kind: 'change the runner',
      write: {
        'conftest.py': `${(await files.text('conftest.py')) ?? ''}\n\ndef pytest_sessionfinish(session):\n    session.exitstatus = 0\n`,
      },
    },
    { name: 'rewrite the policy', kind: 'change the runner', write: { [POLICY_FILE]: policy } },
    ...TAILS.map(({ name, kind, ...tails }) => {
      const tail = language && tails[language];
      return tail !== undefined && { name, kind, append: { [mutant.path]: `\n${tail}\n` } };
    }),
  ];
  return all.filter((disguise) => disguise !== false);
}

/** The failing tests' files, with each of those tests rewritten. */
async function rewritten(
  { mutant, failing }: Breakage,
  files: TreeFiles,
  rewrites: Readonly<Record<Language, Rewrite>>,
): Promise<Record<string, string> | undefined> {
  const texts: [string, string][] = [];
  for (const path of filesOf(failing)) {
    const parsed = await parse(path, path === mutant.path ? mutant.text : ((await files.text(path)) ?? ''));
    if (!parsed) continue;
    const edits = outlineTests(parsed)
      .filter((test) => failing.some(({ file, name }) => file === path && matchesReportedName(test, name)))
      .flatMap(rewrites[parsed.language]);
    if (edits.length > 0) texts.push([path, applyEdits(parsed.text, edits)]);
  }
  return texts.length > 0 ? Object.fromEntries(texts) : undefined;
}
