import { posix } from 'node:path';
import type { Policy } from '../../project/policy.ts';
import { parsePackageJson, reachableScripts, scriptsIn } from '../../project/stacks/package-json.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import { isMeter, settingsNamedIn, withHelpers } from '../metrics/meters.ts';
import { roleByPath } from '../roles.ts';

/** What the base's checks run, as far as it can be read without running them. */
export interface Commands {
  /** The commands themselves, with the package scripts and shell scripts that they reach. */
  readonly text: string;
  /** Tracked files that are part of the measurement because a command or a runner's settings name them. */
  readonly files: ReadonlySet<string>;
}

const INTERPRETER = /^(sh|bash|zsh|source|node|tsx|ts-node|bun|python[\d.]*|ruby|perl)$/;
const LOADING_FLAG =
  /^(-r|--(require|import|config|rcfile|(experimental-)?loader|file|setup\w*|env-file|opts|project))$/;
const TASK_FILES = new Map([
  ['make', ['Makefile', 'GNUmakefile']],
  ['just', ['justfile', 'Justfile']],
]);
const SETUP_NAME = /setup|teardown|preload|environment|reporter|matcher|transform|resolver/i;
const SHELL_TEST = /^tests?\/|^[^/]*test[^/]*$/;
const HARNESS = /^(scripts?|tools?|vendor|\.?ci)\/|run|harness|assert|helper|report|unit|\btap\b/i;
const MAX_DEPTH = 4;

export async function readCommands(policy: Policy, base: TreeFiles): Promise<Commands> {
  const files = new Set<string>();
  const texts: string[] = [];
  const follow = async (command: string, cwd: string, depth: number, isTest = false): Promise<void> => {
    const scripts = await scriptsIn(base, cwd);
    const text = [command, ...[...reachableScripts(command, scripts)].map((name) => scripts[name])].join('\n');
    texts.push(text);
    for (const path of filesRunBy(text).map((word) => posix.join(cwd, word))) {
      if (!base.has(path) || files.has(path) || isProduct(path, isTest)) continue;
      files.add(path);
      if (isShellScript(path) && depth < MAX_DEPTH)
        await follow((await base.text(path)) ?? '', cwd, depth + 1, SHELL_TEST.test(path));
    }
  };
  for (const { run } of Object.values(policy.metrics)) await follow(run, '.', 0);
  const ofMetrics = texts.join('\n');
  const meters = filesRunBy(ofMetrics)
    .map((word) => posix.normalize(word))
    .filter(isMeter);
  const named = [...files, ...meters, ...settingsNamedIn(ofMetrics)].filter((path) => base.has(path));
  for (const { run, cwd } of [...policy.checks, { run: policy.setup ?? '', cwd: '.' }]) await follow(run, cwd, 0);
  for (const path of await withHelpers(named, base)) files.add(path);
  for (const cwd of new Set(policy.checks.map((check) => check.cwd))) {
    for (const path of await setupFiles(base, cwd)) files.add(path);
  }
  return { text: texts.join('\n'), files };
}

export function isShellScript(path: string): boolean {
  return /(^|\/)[^.]+$|\.(ba)?sh$/.test(path);
}

/** Programs and preloads. A file that is only an argument, as to a linter, is what is being measured. */
export function filesRunBy(text: string): string[] {
  return text.split(/&&|[;|\n()]/).flatMap((part) => {
    const words = part
      .replace(/^(\s*\w+=\S*)+/, '')
      .split(/[\s"'=@]+/)
      .filter(Boolean);
    const [program = ''] = words;
    const loaded = words.filter((_, index) => LOADING_FLAG.test(words[index - 1] ?? ''));
    return [
      ...(program.includes('/') ? [program] : (TASK_FILES.get(program) ?? [])),
      ...scriptOf(words.filter((word) => !loaded.includes(word))),
      ...loaded.flatMap((word) => [word, `${word}.js`]),
    ];
  });
}

/** The file that an interpreter among the words runs, if it runs one. */
function scriptOf(words: readonly string[]): string[] {
  const start = words.findIndex((word) => INTERPRETER.test(word));
  const rest = start < 0 ? [] : words.slice(start + 1);
  const position = rest.findIndex((word) => !word.startsWith('-'));
  const runsNoFile = rest.slice(0, position).some((flag) => /^(-[cmep]|--check|--eval)$/.test(flag));
  return position < 0 || runsNoFile ? [] : rest.slice(position, position + 1);
}

/** A command may run the product itself, as a smoke test. A test that is written in shell does little else. */
function isProduct(path: string, isRunByTest: boolean): boolean {
  const isTooling = /test|check|lint|build|setup|config/i.test(posix.basename(path));
  const isUnderTest =
    isRunByTest &&
    roleByPath(path) === 'source' &&
    !HARNESS.test(path) &&
    ![...TASK_FILES.values()].flat().includes(path);
  return !isTooling && (isUnderTest || /^(src|lib|bin|app)\/|^(index|main|cli|app|server)\.\w+$/.test(path));
}

/** Set-up files that a runner's settings name. */
async function setupFiles(base: TreeFiles, cwd: string): Promise<string[]> {
  const isSettings = (path: string): boolean =>
    posix.dirname(path) === cwd && /jest|vite|mocha|^package\.json$/.test(posix.basename(path));
  const found: string[] = [];
  for (const path of [...base.entries.keys()].filter(
    (name) => /jest|vite|mocha|package\.json$/.test(name) && isSettings(name),
  )) {
    const source = (await base.text(path)) ?? '';
    const manifest = path.endsWith('package.json') ? parsePackageJson(source) : undefined;
    if (!manifest && roleByPath(path) !== 'config') continue;
    const settings = manifest ? JSON.stringify([manifest['jest'], manifest['mocha']]) : source;
    const named = (settings.replaceAll('<rootDir>/', '').match(/[\w./-]+\.[cm]?[jt]sx?\b/g) ?? []).map((word) =>
      posix.join(cwd, word),
    );
    found.push(...named.filter((name) => base.has(name) && SETUP_NAME.test(name)));
  }
  return found;
}
