// Where Ratchet could not take a check on past a failure, it reads the step that failed to tell whether more was to come.
import { posix } from 'node:path';
import { clip } from '../../base/text.ts';
import type { Check } from '../../project/checks.ts';
import { scriptsIn } from '../../project/stacks/package-json.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import type { Finding } from '../finding.ts';
import { filesRunBy, isShellScript } from '../patch/commands.ts';
import { roleByPath } from '../roles.ts';
import { finding } from '../rules.ts';
import { prepares, unquoted } from '../runners/steps.ts';
import type { Observation } from './observation.ts';

const MAX_DEPTH = 8;
const MANAGER = /^(npm|pnpm|yarn|bun)$/;
const TASK_RUNNER =
  /^(run-[sp]|npm-run-all2?|turbo|nx|lerna|wireit|rush|moon|vp|grunt|gulp|just|task|mise|rake|tox|nox|poe|invoke|hatch|aegir|hereby|nps|[\w-]+-scripts)$/;
const ACROSS_PACKAGES =
  /^(-[rwFC]|-ws|--(recursive|filter|workspaces?|prefix|dir|cwd)(=.*)?|workspaces?|recursive|-F.+)$/;
/** Tools that leave out the modules which depend on one that fails: their manifests, and what makes them go on. */
const BY_MODULES: readonly (readonly [tool: RegExp, manifest: RegExp, goesOn?: RegExp])[] = [
  [/\bmvnw?\b/, /(^|\/)pom\.xml$/, /test\.failure\.ignore/],
  [/\bgradlew?\b/, /(^|\/)build\.gradle(\.kts)?$/, /--continue\b/],
  [/\bcargo (\+\S+ )?(clippy|check)\b/, /(^|\/)Cargo\.toml$/],
];
const STARTS_PROGRAMS = /\b(child_process|execa|shelljs|zx|subprocess|os\.system)\b/;
const EXITS_ON_ERROR = /\bset +(-\w+ +)*(-\w*e|-o +errexit)|\b(ba|z)?sh +-\w*e/;
const IDLE = /^((cd|echo|printf|fi|esac)\b|[{}]$|$)/;

interface Place {
  readonly files: TreeFiles;
  readonly cwd: string;
  /** The end of the check's output. */
  readonly tail: string;
  readonly depth: number;
}

/** For a check whose failure is the base's too: what may hide behind that. */
export async function unseenSteps(
  { name }: Check,
  { failedSteps = [], tail }: Observation,
  files: TreeFiles,
): Promise<Finding[]> {
  for (const { run, cwd, isMute } of failedSteps) {
    if (!isMute && !prepares(run) && !(await mayStopEarly(run, { files, cwd, tail, depth: 0 }))) continue;
    const why = isMute ? 'gives no complaints to compare' : 'may have stopped before it had checked everything';
    return [
      finding('check_inherited', 'review', `${name} fails in \`${clip(run, 100)}\`, which ${why}`, { detail: tail }),
    ];
  }
  return [];
}

async function mayStopEarly(source: string, outer: Place): Promise<boolean> {
  if (outer.depth > MAX_DEPTH) return true;
  const place = { ...outer, depth: outer.depth + 1 };
  // An apostrophe in a comment opens no quotation.
  const script = source.replace(/^[ \t]*#(?!!).*/gm, '');
  // What a shell is given in quotes is a script too.
  const bare = /\b((ba|z)?sh +-\w*c|concurrently)\b/.test(script) ? script.replace(/['"]/g, ' ') : unquoted(script);
  const text = bare.replace(/(^|\s)#.*/g, '').replace(/\bcd +[^;&|\n]+(&&|\|\| *exit\b.*)/g, 'cd .;');
  const commands = text.split(/[;\n]|\|\|/).map((command) => command.replace(/^\s*(then|else)\b/, '').trim());
  const working = commands.filter((command) => !IDLE.test(command) && !prepares(command));
  const exits =
    EXITS_ON_ERROR.test(script) || commands.slice(0, commands.lastIndexOf(working.at(-1) ?? '')).some(isExit);
  const loops = /\bdone\b/.test(text) && commands.some(isExit);
  if (text.includes('&&') || loops || (exits && working.length > 1)) return true;
  const modules = BY_MODULES.find(([tool, , goesOn]) => tool.test(text) && !goesOn?.test(text))?.[1];
  if (modules && [...place.files.entries.keys()].filter((path) => modules.test(path)).length > 1) return true;
  for (const command of working) if (await runsMore(command, /\bcd /.test(text), place)) return true;
  return filesStopEarly(script, place);
}

function isExit(command: string): boolean {
  return /\b(exit|return|break)\b/.test(command);
}

/** Whether a command hands over to several others. */
async function runsMore(command: string, hasMoved: boolean, place: Place): Promise<boolean> {
  const words = command.replace(/\bnode --run\b/, 'npm').split(/[\s()]+|\.bin\//);
  if (words.some((word) => TASK_RUNNER.test(word)) || /\$[({]MAKE\b/.test(command)) return true;
  if (words.includes('make')) return hasMoved || makeStopsEarly(words.slice(words.indexOf('make') + 1), place);

  const start = words.findIndex((word) => MANAGER.test(word));
  if (start < 0) return false;
  const own = words.slice(start + 1);
  const given = own.find((word) => !/^(-|run(-script)?$)/.test(word)) ?? '';
  const name = given === 't' ? 'test' : given;
  if (
    hasMoved ||
    own.slice(0, own.includes('--') ? own.indexOf('--') : undefined).some((word) => ACROSS_PACKAGES.test(word))
  )
    return true;
  const scripts = await scriptsIn(place.files, place.cwd);
  // Without such a script it is a program, as in `yarn eslint` and `bun test`.
  if (!Object.hasOwn(scripts, name) || command.includes('bun test')) return false;
  return `pre${name}` in scripts || `post${name}` in scripts || mayStopEarly(scripts[name] ?? '', place);
}

/** make names the line that failed, which must be the last of the one goal's recipe. */
async function makeStopsEarly(words: readonly string[], place: Place): Promise<boolean> {
  const goals = words.filter((word) => !/^-|=/.test(word));
  const failures = [...place.tail.matchAll(/^make\S*: \*\*\* \[(.+):(\d+): (.+)\] Error/gm)];
  const [, file = '', line, target] = failures[0] ?? [];
  if (failures.length !== 1 || goals.length !== 1 || goals[0] !== target) return true;
  const makefile = (await place.files.text(posix.join(place.cwd, file)))?.split(/\r?\n/);
  const recipe = /^(\t.*\n|\s*?\n|#.*\n)*/.exec(`${makefile?.slice(Number(line) - 1).join('\n')}\n`)?.[0] ?? '';
  return !recipe || mayStopEarly(`set -e\n${recipe.replace(/^\t[@+]*/gm, '')}`, place);
}

/** The project's own scripts: one in shell is read on, and any other may stop early if it starts programs. */
async function filesStopEarly(script: string, place: Place): Promise<boolean> {
  for (const path of filesRunBy(script).map((word) => posix.join(place.cwd, word))) {
    const text = await place.files.text(path);
    if (text === undefined || /(makefile|mvnw|gradlew)$/i.test(path)) continue;
    const isShell = isShellScript(path) && !/^#!.*(node|python)/.test(text);
    if (isShell ? await mayStopEarly(text, place) : roleByPath(path) !== 'test' && STARTS_PROGRAMS.test(text))
      return true;
  }
  return false;
}
