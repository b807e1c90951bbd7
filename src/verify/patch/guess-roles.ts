import { posix } from 'node:path';
import { once } from '../../base/memo.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import { isSurelyOfTests, roleByPath, type Role } from '../roles.ts';
import { languageOf } from '../syntax/parse.ts';
import { neighbourFinder, neighbourOf, type Neighbour } from './neighbours.ts';

/** A changed file. A text is undefined where the file is absent. */
interface Versions {
  readonly path: string;
  readonly oldText: string | undefined;
  readonly newText: string | undefined;
}

const MAX_DOUBTFUL_FILES = 50;

/** Modules that pytest and common test libraries import, and that a file in the project could stand in for. */
const SHADOWING =
  /^(src\/|tests?\/)?(_?pytest(_\w+)?|pluggy|py|iniconfig|unittest|doctest|mock|hypothesis|mypy|ruff|coverage|packaging|pygments|json|re|os|argparse|inspect|traceback|warnings|difflib|pprint|ast|ratchet_(pytest|report))(\.pyc?$|\/__(init|main)__\.py$)/;
const PYTEST_HOOK = /^.*(def pytest_|pytest_plugins|collect_ignore|autouse).*$/gm;
const PYTHON_HELPER = /(^|\/)test_(helper|util)s?\.py$/;
const NAMES_RUNNER = /(from |require\()['"](node:test|vitest|tape|tap|ava|@jest\/globals)['"]/;
const DECLARES_TESTS = /^((test|it|describe|suite)(\.\w+)?\(|[ \t]*(async )?def test|func Test)/m;

/** Code beside the product, which may well use the helpers of tests. */
const TOOLING =
  /(^|\/)(scripts?|tools?|bench\w*|perf|examples?|demos?|docs?|fuzz|\.\w+)\/|[._-](stories|story|bench|config)\.\w+$/;
/** A command named `test`, or a page that a framework finds by its path. Nothing need import these. */
const ENTRY = /(^|\/)(src|lib)\/(.+\/)?test\.[cm]?[jt]s$|(^|\/)(app|routes)\/.*\/\+?(page|route|layout)\.\w+$/;
/** Folders that hold either tests or a package, depending on the project. `src/test` holds helpers. */
const PACKAGE_OR_TESTS = /^(testing\/|(.+\/)?specs?\/|.+\/test\/(?=src\/|.*\.py$)|(.+\/)?(src|lib)\/.+\/test\/)/;
const HELPER_NAME = /setup|helper|util|mock|fixture|support|factor/i;

/** Tells a changed file's role from its path, its text, and the code around it. */
export function roleGuesser(
  base: TreeFiles,
  patch: readonly Versions[],
  runByChecks: ReadonlySet<string>,
): (file: Versions) => Promise<Role> {
  const isProduct = productTest(base, patch);
  return async (file) => {
    const { path, oldText, newText = '' } = file;
    const named = roleByPath(path);
    if (posix.basename(path) === 'conftest.py') {
      return String(oldText?.match(PYTEST_HOOK) ?? '') === String(newText.match(PYTEST_HOOK) ?? '') ? named : 'config';
    }
    if (named === 'config' || (oldText === undefined && SHADOWING.test(path))) return 'config';
    if (named !== 'source' && !(await isProduct(file))) {
      const isHelper = PYTHON_HELPER.test(path) && !DECLARES_TESTS.test(`${oldText}\n${newText}`);
      return isHelper ? 'support' : named;
    }
    const isNewTest = oldText === undefined && DECLARES_TESTS.test(newText) && NAMES_RUNNER.test(newText);
    if (isNewTest && languageOf(path) === 'javascript' && !newText.includes('import.meta.vitest')) return 'test';
    return runByChecks.has(path) ? 'config' : 'source';
  };
}

/** Whether a file only sounds like tests. The base speaks for its own files, so that no patch can reclass a helper. */
function productTest(base: TreeFiles, patch: readonly Versions[]): (file: Versions) => Promise<boolean> {
  const neighboursOf = neighbourFinder(base);
  const modules = once(() => new Set([...base.entries.keys()].map(moduleOf)));
  const changed = once(() => {
    const known = new Set([...base.entries.keys(), ...patch.map(({ path }) => path)]);
    return patch.map(({ path, newText = '' }) => neighbourOf(path, newText, known));
  });
  let doubts = 0;
  return async ({ path, oldText, newText = '' }) => {
    if (!mayBeProduct(path) || usesRunner(oldText ?? newText) || ++doubts > MAX_DOUBTFUL_FILES) return false;
    // A new file must not take the place of a helper.
    if (oldText === undefined) return !modules().has(moduleOf(path)) && isImported(path, changed());
    if (ENTRY.test(path)) return true;
    const near = await neighboursOf(path);
    return isInFolderWithoutTests(path, near) || isImported(path, near);
  };
}

/** Rust declares its test modules as it does any other, and Java's layout leaves no doubt. */
function mayBeProduct(path: string): boolean {
  return !/\.(rs|java|kt)$/.test(path) && !isSurelyOfTests(path) && roleByPath(path) !== 'config';
}

function usesRunner(text: string): boolean {
  return DECLARES_TESTS.test(text) || NAMES_RUNNER.test(text);
}

/** A package named `spec`, `testing` or `test`, whose own tests lie elsewhere. */
function isInFolderWithoutTests(path: string, near: readonly Neighbour[]): boolean {
  const folder = PACKAGE_OR_TESTS.exec(path)?.[0];
  if (folder === undefined || !languageOf(path) || HELPER_NAME.test(path)) return false;
  const isBeside = (other: string): boolean =>
    other.startsWith(folder) && !/(^|\/)(tests?|__tests__)\//.test(other.slice(folder.length));
  return isBeside(path) && !near.some((other) => isBeside(other.path) && usesRunner(other.text));
}

/** Whether the product imports a file or names it as data, directly or through others that only sound like tests. */
async function isImported(path: string, files: readonly Neighbour[]): Promise<boolean> {
  const reached = new Set([path]);
  for (const wanted of reached) {
    const name = mentionOf(wanted);
    for (const file of files) {
      if (reached.has(file.path) || !languageOf(file.path) || !file.text.includes(name)) continue;
      const isSource = roleByPath(file.path) === 'source';
      if (TOOLING.test(file.path) || usesRunner(file.text) || !(isSource || mayBeProduct(file.path))) continue;
      if (languageOf(wanted) && !(await file.imports()).includes(wanted)) continue;
      if (isSource) return true;
      if (reached.size < MAX_DOUBTFUL_FILES) reached.add(file.path);
    }
  }
  return false;
}

/** What a file that uses this one must hold. Data goes with its folder, since many files are named `config.json`. */
function mentionOf(path: string): string {
  if (!languageOf(path)) return path.split('/').slice(-2).join('/');
  return posix.basename(path.endsWith('.go') ? posix.dirname(path) : moduleOf(path));
}

/** The path by which a file is imported. */
function moduleOf(path: string): string {
  return path.replace(/(\/(index|__init__))?\.\w+$/, '');
}
