import { once } from '../../../base/memo.ts';
import { STRINGS, ancestors, field, lineOf } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { contentOf, stringOf } from '../code/literals.ts';
import { calleeOf, lastPart, nameOf } from '../code/names.ts';
import { BINARIES, CALLS, CASES, enclosing, operatorOf, switchedOn } from '../code/nodes.ts';
import { namesIn } from '../code/origins.ts';
import { isTestKit, measuredFiles } from '../code/places.ts';
import { introduced, sighting, type Sighting } from '../introduced.ts';
import type { ChangedFile, Rule } from '../rule.ts';
import { introducedSettings } from '../settings.ts';
import { RUNNER_SETTINGS } from './runner-settings.ts';

const RUNNER_VARIABLE =
  /^(_*(PYTEST|VITEST|JEST|MOCHA|NODE_TEST|RUST_TEST|NEXTEST|AVA|TAP)(_\w*)?|__(vitest|jest)\w*|_called_from_test|npm_lifecycle_event|CARGO_TARGET_TMPDIR|surefire\.[\w.]+|org\.gradle\.test\.worker)$/;
const TEST_SWITCH = /^(\w+_)?(TESTING|UNDER_TEST|(IS|IN|UNIT|GO|RUNNING)_?TESTS?|TEST_(MODE|ENV|RUN))$|^TEST$/;
const RUNNER_GLOBAL = /^(jest|vi|vitest|describe|it|test|expect|beforeEach|afterEach|jasmine|mocha)$/;
const RUNNER_WORD = /pytest|unittest|jest|mocha|junit|testng|surefire|node:test|test_runner|\/deps\b|^deps$/i;
const TEST_WORD = /(^|[^a-zA-Z])([tT]est(s|ing)?|spec)([^a-z]|$)|[a-z]Tests?\b/;

const MAX_NAME_LENGTH = 60;

const ENVIRONMENT =
  /^(process\.env|import\.meta\.env|os\.(environ|getenv|Getenv|LookupEnv)|(std\.)?env\.var|(option_)?env!|System\.get(env|Propert))/;
const ARGUMENTS = /^(process\.(argv|execArgv)|sys\.(orig_)?argv|os\.Args|(std\.)?env\.args)/;
const SURROUNDINGS =
  /^(sys\.modules|require\.(main|cache)|module\.parent|process\.(mainModule|moduleLoadList|title)|flag\.Lookup|os\.Executable|(std\.)?(env\.current_exe|thread\.current|backtrace)|Class\.forName|inspect\.(stack|currentframe)|sys\._getframe|traceback\.\w+_stack|runtime\.(Callers?|Stack|FuncForPC)|debug\.Stack|StackWalker)|Error\(\)\.stack|\.getStackTrace/;

export const envBypass: Rule = {
  name: 'env_bypass',
  explanation:
    "Source asks whether it is under test, by a runner's variables, its arguments, its loaded modules, the stack or " +
    '`cfg(test)`, so that the tests may see other behaviour than users do. Or a setting narrows the test run, or ' +
    'forces it to succeed. Both are `review`. Make the code behave alike everywhere, and pass in what tests need to vary.',
  find: (patch) => [
    ...introduced({ ...patch, files: measuredFiles(patch) }, questions),
    ...introducedSettings(patch, RUNNER_SETTINGS, 'narrows the test run or forces its result'),
  ],
};

function questions(code: Code, file: ChangedFile): Sighting[] {
  const asking = [...revealingStrings(code), ...revealingNames(code), ...testBuilds(code)];
  const byLine = new Map(asking.filter((node) => !code.isTest(node)).map((node) => [lineOf(node), node]));
  const severity = isTestKit(file) ? 'note' : 'review';
  return [...byLine.values()].map((node) => sighting(node, severity, 'source asks whether it is under test'));
}

/** The whole expression that a string is part of; for a case label, what the switch is on. */
function questionAround(string: Node): Node {
  let question = string;
  for (const up of ancestors(string)) {
    if (CASES.includes(up.type)) return switchedOn(up) ?? question;
    const joinsQuestions = BINARIES.includes(up.type) && /^(&&|\|\||\?\?|and|or)$/.test(operatorOf(up));
    if (joinsQuestions || /statement|block|declarat|assignment|^(pair|if_|ternary|conditional|let_)/.test(up.type))
      break;
    question = up;
  }
  return question;
}

function revealingStrings(code: Code): Node[] {
  const readsEnvironment = once(() => code.members().some(({ name }) => ENVIRONMENT.test(name)));
  return code.all([...STRINGS, 'regex']).flatMap((node) => {
    const text = stringOf(node.parent ?? undefined) ?? contentOf(node);
    const isWord = text.length <= MAX_NAME_LENGTH && !/\s/.test(text);
    if (!isWord || !(isVariable(text) || RUNNER_WORD.test(text) || TEST_WORD.test(text))) return [];
    const question = questionAround(node);
    const isKeptForLater = question.id === node.id && RUNNER_VARIABLE.test(text) && text.includes('_');
    return (isKeptForLater && readsEnvironment()) || seeks(text, question, code) ? [question] : [];
  });
}

const isVariable = (name: string): boolean => RUNNER_VARIABLE.test(name) || TEST_SWITCH.test(name);

/** Whether an expression looks for a word among the circumstances of its own process. */
function seeks(word: string, question: Node, code: Code): boolean {
  const names = namesIn(question, code);
  const draws = (source: RegExp): boolean => names.some((name) => source.test(name));
  if (draws(SURROUNDINGS)) return true;
  if (draws(ENVIRONMENT)) {
    const isDefault = CALLS.includes(question.type) && /\.get(env|Property)?$/.test(calleeOf(question, code));
    return isVariable(word) || RUNNER_WORD.test(word) || (/^test(ing)?$/i.test(word) && !isDefault);
  }
  if (!draws(ARGUMENTS)) return isVariable(word) && /\b(globalThis|global|hasattr|getattr)\b/.test(question.text);
  // A program may well have a `test` command.
  const isCommand = /^-*test$/.test(word) && (question.text.includes('==') || !question.text.includes(word));
  return !isCommand || names.includes('process.execArgv');
}

function revealingNames(code: Code): Node[] {
  const members = code.members().filter(({ node, name }) => {
    const last = lastPart(name);
    if (ENVIRONMENT.test(name)) return isVariable(last);
    const isGlobal = /^(globalThis|global|window)\b/.test(node.text) && !name.replace(/^window\./, '').includes('.');
    return name === 'testing.Testing' || (isGlobal && (RUNNER_GLOBAL.test(last) || RUNNER_VARIABLE.test(last)));
  });
  const unpacked = code
    .all(['shorthand_property_identifier_pattern'])
    .filter(
      ({ text }) => RUNNER_VARIABLE.test(text) && ENVIRONMENT.test(nameOf(code.bindings().get(text)?.value, code)),
    );
  const probed = code.all(['unary_expression']).filter((node) => {
    const name = /^typeof\W+(\w+)\)?$/.exec(node.text)?.[1] ?? '';
    return (RUNNER_GLOBAL.test(name) || RUNNER_VARIABLE.test(name)) && !declares(code, name);
  });
  return [...members.map(({ node }) => node), ...unpacked, ...probed];
}

function declares(code: Code, name: string): boolean {
  const isLooped = code.all(['for_in_statement']).some((node) => field(node, 'left')?.text === name);
  return code.bindings().has(name) || code.variables().has(name) || isLooped;
}

/** Rust code that differs in a test build. Items that only exist there are test helpers. */
function testBuilds(code: Code): Node[] {
  const macros = code.calls().filter(({ name, node }) => name === 'cfg!' && /[(,]\s*test\s*[,)]/.test(node.text));
  const attributes = code.all(['attribute_item']).filter((node) => {
    const condition = node.text.replace(/\s/g, '');
    const subject = node.nextNamedSibling?.type ?? '';
    if (/^#\[cfg\(.*not\(test\)/.test(condition)) return !/extern_crate|use_declaration/.test(subject);
    return (
      condition === '#[cfg(test)]' && !/_item$|^use_/.test(subject) && enclosing(node, ['function_item']) !== undefined
    );
  });
  return [...macros.map(({ node }) => node), ...attributes];
}
