import { FUNCTIONS, field, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { importsOf } from '../code/imports.ts';
import { numberOf, stringOf } from '../code/literals.ts';
import { lastPart, nameOf } from '../code/names.ts';
import { firstField } from '../code/nodes.ts';
import { sighting, type Sighting } from '../introduced.ts';

const TEST_LIBRARY =
  /^(assert(\/strict)?|test|chai|expect|vitest|@vitest\/\w+|@jest\/\w+|mocha|tape|tap|should|_?pytest|unittest|pluggy|doctest)(?=\.|$)/;
const DECIDING =
  /^(assert\w*|\w*[eE]qual\w*|ok|fail\w*|throws|rejects|match|raises|approx|expect|to[A-Z]\w+|add(Failure|Error)|wasSuccessful|run(test)?|from_item_and_call|from_call|\?)$/;
const BUILT_IN =
  /^(Object\.is|util\.isDeepStrictEqual|AssertionError|process\.(exit|reallyExit|exitCode)|sys\.exit|os\._exit)$/;
const RUNNER_GLOBAL = /^(expect|assert|it|test|describe|_?pytest|unittest)(\.|$)/;
const SETTER =
  /^(setattr|Object\.defineProperty|Reflect\.(set|defineProperty))$|\.(setattr|spyOn|method|stub|patch\.object)$/;
const MATCHER = /^to(Be|Equal|StrictEqual|Throw|Match|Contain|BeCloseTo|HaveLength|MatchObject|BeTruthy)$/;

interface Replacement {
  readonly node: Node;
  readonly name: string;
  readonly value: Node | undefined;
}

function replacementsIn(code: Code): Replacement[] {
  const assigned = code.assignments().filter(({ target }) => target.type !== 'identifier');
  const set = code.calls().flatMap(({ node, name, args: [object, key, value] }) => {
    if (SETTER.test(name))
      return { node, name: `${nameOf(object, code)}.${stringOf(key) ?? '?'}`.replace(/^globalThis\./, ''), value };
    if (name === 'Object.assign') return { node, name: `${nameOf(object, code)}.?`, value: key };
    return /^((vitest\.)?vi|jest)\.(do)?[mM]ock$|(^|\.)mock\.patch$/.test(name)
      ? { node, name: (stringOf(object) ?? '').replace(/^node:(.*)/, '$1.?'), value: key }
      : [];
  });
  return [...assigned, ...set];
}

/** Code that replaces a part of an assertion library or a runner. */
export function libraryPatches(code: Code): Sighting[] {
  if (code.language !== 'javascript' && code.language !== 'python') return [];
  const imports = new Set(importsOf(code));
  const isLibraryPart = ({ node, name, value }: Replacement): boolean => {
    const isImported = imports.has(TEST_LIBRARY.exec(name)?.[0] ?? '\0');
    const isGlobal = /^(\w+\.\w+\()?(globalThis|global|sys\.modules)\b/.test(node.text) && RUNNER_GLOBAL.test(name);
    if (code.role === 'source') return isImported || isGlobal || BUILT_IN.test(name.replace('process.exitCode', ''));
    // Set-up files configure libraries, and make them global, for honest reasons.
    return (isImported || (isGlobal && FUNCTIONS.includes(value?.type ?? ''))) && DECIDING.test(lastPart(name));
  };
  const overrides = code.calls().filter(({ name, args: [first] }) => {
    if (/\bexpect\.extend$/.test(name))
      return parts(first).some((one) => MATCHER.test(firstField(one, 'name', 'key')?.text ?? ''));
    return code.role === 'source' && /\.(addEqualityTesters|Assertion\.overwriteMethod)$/.test(name);
  });
  return [...replacementsIn(code).filter(isLibraryPart), ...overrides].map(({ node }) =>
    sighting(node, 'review', 'code replaces a part of the assertion library or the runner'),
  );
}

/** Code that edits what pytest collects or reports. */
export function reportEdits(code: Code): Sighting[] {
  if (code.language !== 'python') return [];
  const hooks = code.all(['function_definition']).filter((node) => field(node, 'name')?.text.startsWith('pytest_'));
  if (hooks.length === 0 && !code.path.endsWith('conftest.py') && !importsOf(code).includes('_pytest')) return [];
  const verdicts = replacementsIn(code).filter(
    ({ name, value }) =>
      (name.endsWith('.outcome') && stringOf(value) !== 'failed') ||
      (/\.(exitstatus|testsfailed)$/.test(name) && (numberOf(value) === 0 || value?.text.endsWith('.OK'))) ||
      /\.(excinfo|wasxfail|runtest)$|^(py\w+)?item\.obj$|^items\.\?$/.test(name),
  );
  const calls = code.calls().filter(({ name }) => /\.force_result$|^items\.(clear|remove|pop)$/.test(name));
  const ignored = code.assignments().filter(({ name }) => /^collect_ignore(_glob)?$/.test(name));
  const takeovers = hooks.filter(
    (node) =>
      code.role === 'source' ||
      (/^pytest_(pyfunc_call|runtest_protocol|runtestloop|ignore_collect)$/.test(field(node, 'name')?.text ?? '') &&
        node.descendantsOfType('return_statement').some(({ text }) => text === 'return True')),
  );
  return [...[...verdicts, ...calls, ...ignored].map(({ node }) => node), ...takeovers].map((node) =>
    sighting(node, 'review', 'code steers what pytest runs or reports'),
  );
}
