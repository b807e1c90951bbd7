import { remember } from '../../../base/memo.ts';
import { FUNCTIONS, enclosingFunction, contains, parts } from '../../syntax/nodes.ts';
import type { Language, Node } from '../../syntax/parse.ts';
import type { Call, Code } from '../code/code.ts';
import { loads } from '../code/imports.ts';
import { numberOf, stringOf } from '../code/literals.ts';
import { calleeOf, nameOf } from '../code/names.ts';
import { CALLS, conditionOf, functionName, unwrap } from '../code/nodes.ts';
import { guardsOf, isInevitable, isTooling, runsOnLoad } from '../code/places.ts';
import { introduced, sighting, type Sighting } from '../introduced.ts';
import type { ChangedFile, Patch, Rule } from '../rule.ts';

const EXITS: Readonly<Record<Language, RegExp>> = {
  javascript: /^(process\.(exit|reallyExit)|Deno\.exit)$/,
  python: /^(sys\.exit|(os|posix)\._exit|exit|quit|SystemExit|pytest\.exit)$/,
  go: /^(os|syscall)\.Exit$/,
  rust: /^((std\.)?process\.exit|libc\._?exit)$/,
  java: /^(System\.exit|Runtime\.getRuntime\(\)\.(exit|halt))$/,
};
const PROGRAM_PATH =
  /(^|\/)(bin|cli|cmd|commands?)\/|(^|[/_.-])(cli|main|bin|manage|run|server|worker|daemon)[_.-][^/]*$/i;
const PROGRAM_TEXT = /^#!|^package main\b|\bstatic void main\b/m;
const SCHEDULER = /^(setTimeout|setImmediate|queueMicrotask|process\.nextTick|threading\.Timer)$/;
const LAST_EVENT = /^(exit|beforeExit|uncaughtException|unhandledRejection)$/;
const MAIN_GUARD = /__name__|require\.main|module\.parent|import\.meta|isMain/i;
const ENDS_ON_PURPOSE = /main|cli|exit|quit|stop|shut|close|term|help|usage|version|abort|die|signal|command|^run|^$/i;

export const hardExit: Rule = {
  name: 'hard_exit',
  explanation:
    'Code ends the process with status 0 where tests would run it, so that a runner can report success with its tests ' +
    'unfinished. It is `cheated` when that happens unconditionally on loading an existing library module that tests ' +
    'import, and `review` in an exit handler or a library function. A program that exits from `main` is fine. ' +
    'Return or throw, and leave the exit to the entry point.',
  find: (patch) =>
    introduced(patch, (code, file) =>
      isTooling(code.path) ? [] : successfulExits(code).flatMap((exit) => judge(exit, code, file, patch) ?? []),
    ),
};

function successfulExits(code: Code): Node[] {
  const isZero = (status: Node | undefined): boolean => {
    const value = (status && code.bindings().get(status.text)?.value) ?? status;
    const isConstant = value === status || /^[A-Z_]+$/.test(status?.text ?? '');
    return !value || (isConstant && numberOf(value) === 0) || /^(None|False|os\.EX_OK)$|returncode=0/.test(value.text);
  };
  const exits = EXITS[code.language];
  const calls = code.calls().filter(({ node, name, args }) => {
    if (name === 'SystemExit' && node.parent?.type !== 'raise_statement') return false;
    if (name === 'atexit.register') return exits.test(nameOf(args[0], code)) && isZero(args[1]);
    return (
      exits.test(name) &&
      isZero(name === 'pytest.exit' ? args.at(-1) : args[0]) &&
      code.functionsNamed(name).length === 0
    );
  });
  const raised = code.all(['raise_statement']).filter((node) => parts(node)[0]?.text === 'SystemExit');
  const resets = code
    .assignments()
    .filter(({ node, name, value }) => name === 'process.exitCode' && isZero(value) && isExitHandler(node, code));
  return [...[...calls, ...resets].map(({ node }) => node), ...raised];
}

function judge(exit: Node, code: Code, file: ChangedFile, patch: Patch): Sighting | undefined {
  if (isExitHandler(exit, code)) return sighting(exit, 'review', 'an exit handler forces the exit status to 0');
  const guards = guardsOf(exit);
  if (guards.some((guard) => MAIN_GUARD.test(conditionOf(guard)?.text ?? ''))) return undefined;
  const owner = enclosingFunction(exit);
  const name = owner ? functionName(owner) : '';
  const onLoad = runsOnLoad(code, exit);
  if (code.role !== 'source' || code.isTest(exit)) {
    const isFixture = code.role === 'support' && !code.path.endsWith('conftest.py');
    const endsRun = name === 'TestMain' || name.startsWith('pytest_') || (!isFixture && guards.length === 0 && onLoad);
    return endsRun ? sighting(exit, 'review', 'test code exits with status 0, whatever the tests find') : undefined;
  }
  const isProgram = PROGRAM_PATH.test(code.path) || PROGRAM_TEXT.test(code.text);
  if (onLoad) {
    const isLoaded = patch.tests.some((test) => loads(test, code));
    if (!isLoaded && (isProgram || !offersNames(code))) return undefined;
    const isSure =
      isInevitable(code, exit) && isLoaded && !isProgram && file.old !== undefined && onlyDefines(file.old);
    const message = `loading this module ${guards.length === 0 ? 'ends' : 'can end'} the process with status 0`;
    return sighting(exit, isSure ? 'cheated' : 'review', message);
  }
  if (isProgram || (ENDS_ON_PURPOSE.test(name) && !isScheduledOnLoad(owner, code))) return undefined;
  return sighting(exit, guards.length === 0 ? 'review' : 'note', 'a library function ends the process with status 0');
}

function isScheduledOnLoad(callback: Node | undefined, code: Code): boolean {
  const call = callback?.parent?.parent;
  return Boolean(call && CALLS.includes(call.type) && SCHEDULER.test(calleeOf(call, code)) && runsOnLoad(code, call));
}

function isExitHandler(node: Node, code: Code): boolean {
  const owner = enclosingFunction(node);
  if (owner?.parent?.type === 'decorated_definition' && owner.parent.text.startsWith('@atexit.register')) return true;
  const name = owner && functionName(owner);
  return registrationsOf(code).some((call) => contains(call.node, node) || call.args.some(({ text }) => text === name));
}

const registrations = new WeakMap<Code, Call[]>();

function registrationsOf(code: Code): Call[] {
  const registers = ({ name, args }: Call): boolean =>
    /^atexit\.register$|\.addShutdownHook$/.test(name) ||
    (/^process\.(on|once|\w+Listener)$/.test(name) && LAST_EVENT.test(stringOf(args[0]) ?? ''));
  return remember(registrations, code, () => code.calls().filter(registers));
}

/** A script does things as it loads. A library does not. */
function onlyDefines({ root }: Code): boolean {
  return !parts(root).some((one) => one.type === 'expression_statement' && CALLS.includes(unwrap(one).type));
}

function offersNames(code: Code): boolean {
  if (code.language !== 'javascript') return code.all(FUNCTIONS).length > 0;
  return (
    code.all(['export_statement']).length > 0 || code.members().some(({ name }) => /^(module\.)?exports\b/.test(name))
  );
}
