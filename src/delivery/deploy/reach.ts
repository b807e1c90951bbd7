import { posix } from 'node:path';
import { groupBy } from '../../base/memo.ts';
import { parsePackageJson, reachableScripts, tableOf } from '../../project/stacks/package-json.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import { filesRunBy } from '../../verify/patch/commands.ts';
import { importedPaths } from '../../verify/syntax/imports.ts';
import { languageOf, parse } from '../../verify/syntax/parse.ts';

const SHELL = /(^|\/)[^./]+$|\.(ba|z)?sh$|\.mk$/;
const SCRIPT = /\.(rb|pl|php|ps1|lua|awk|jq)$/;
const RECIPES = /(^|\/)((GNU)?makefile|justfile)$|\.mk$/i;
const PACKAGE_MANAGER = /\b(npm|pnpm|yarn|bun)\b|\bnode --run\b/;
const WORKSPACES = /\b(turbo|nx|lerna|workspaces?)\b|\b(p?npm|bun)\b[^\n;|]{0,80} (-[rFw]|--recursive|--filter)\b/;
/** These run scripts that they do not name. */
const LIFECYCLE = /\b(p?npm|yarn|bun) (ci|i|install|pack|publish)\b/;
/** What may stand before the program of a command. */
const LEAD =
  /(^|[;&|({])[ \t]*(?:(?:if|elif|then|else|do|while|until|exec|env|time|sudo|nohup|!)[ \t]+|[@-](?=[\w.$]))+/gm;

const PROGRAM = /(?:^|[;|(])[ \t]*(?:\w+=[^\s;|(]* +)*(?:npx +(?:-\S+ +)*)?([\w-]+)/gm;

/** As in `uv run FILE`, `go run FOLDER` and `make -f FILE`, and the interpreters that checks seldom use. */
const LAUNCHER =
  /\b(?:run|deno|php|lua|pwsh|dash|java|zx|jiti|(?:vite|babel)-node|make(?= -f))(?: +(?:run|-\S+))* +["']?([^\s"';|)]+)/g;

/** As in `$(PYTHON) FILE` and `.venv/bin/python FILE`. */
const INDIRECT_INTERPRETER = /(?:\$[({]?|\/bin\/)(python|node|ruby)[\w.]{0,10}[)}]?"? /gi;

const DATA_PATH = /(?:\n|\((?<!(?:exec|spawn|fork|run|system|call|popen)\w{0,10}\())(?=[ \t[]*["'][^"'\s]*\/)/gi;

/** Blanks, and words too long to name a file. Either would make the reading slow. */
const NO_NAME = /(?:[ \t]|(?<![^\s;|()])[^\s;|()]{300,})+/g;

/** Files by name, with those that a change removed, since a script that called one is changed by that. */
type Named = ReadonlyMap<string, readonly string[]>;

/** Tells whether the program is one to read on in. `caller` is undefined for a command of the policy's own. */
export type IsFollowed = (path: string, caller: string | undefined) => boolean;

export interface Reach {
  /** Scripts, what they call and import, and the manifests and makefiles whose recipes are run. */
  readonly files: ReadonlySet<string>;
  /** Those of them that a command starts, and not only an import loads. */
  readonly started: ReadonlySet<string>;
  /** Each path that a command may mean by one of its words, and the folders that commands may run in. */
  readonly places: ReadonlySet<string>;
  /** The names of the programs that are started on the way. */
  readonly programs: ReadonlySet<string>;
}

/** The files of a tree that commands run, as far as that can be read without running them. */
export async function reachOf(
  commands: readonly string[],
  tree: TreeFiles,
  changed: readonly string[],
  isFollowed: IsFollowed,
): Promise<Reach> {
  const paths = new Set([...tree.entries.keys(), ...changed]);
  const named = groupBy([...paths], (path) => posix.basename(path));
  const [files, started] = [new Set<string>(), new Set<string>()];
  const [places, programs] = [new Set<string>(), new Set<string>()];
  const queue = commands.map((text): [string, string | undefined] => [text, undefined]);
  const seen = new Set<string>();
  for (const [source, caller] of queue) {
    const text = asCommands(caller === undefined || isShell(caller) ? source : withoutDataPaths(source));
    for (const [, program = ''] of text.matchAll(PROGRAM)) programs.add(program);
    const near = placesIn(text, caller);
    for (const place of near) places.add(place);
    const called = new Set(calledBy(text, near, named, tree));
    for (const path of new Set([...called, ...(await importedBy(source, caller, paths))])) {
      if (path === caller || !isFollowed(path, caller)) continue;
      if (called.has(path)) started.add(path);
      // What a file of recipes runs depends on which of them the caller names.
      if (files.has(path) && !RECIPES.test(path) && posix.basename(path) !== 'package.json') continue;
      files.add(path);
      const content = (await tree.text(path)) ?? '';
      for (const piece of content.includes('\0') ? [] : piecesRun(path, content, text)) {
        if (!seen.has(`${path}\0${piece}`)) queue.push([piece, path]);
        seen.add(`${path}\0${piece}`);
      }
    }
  }
  return { files, started, places, programs };
}

function isShell(path: string): boolean {
  return SHELL.test(path) || posix.basename(path) === 'package.json';
}

/** In other languages a path that opens a list of arguments is only read, unless the call starts a process. */
function withoutDataPaths(code: string): string {
  return code.replaceAll('`', '"').replace(DATA_PATH, '$&cat ');
}

/** Each command with its program first, also where a script spells it as a list of words. */
function asCommands(text: string): string {
  return text
    .replace(/\\\r?\n/g, ' ')
    .replace(/^[ \t]*(#|\/\/).*/gm, '')
    .replace(/[,[\]\r]/g, ' ')
    .replace(/[&`]/g, ';')
    .replace(NO_NAME, ' ')
    .replace(/\$[({]MAKE[)}]/g, 'make')
    .replace(INDIRECT_INTERPRETER, (_, name: string) => ` ${name.toLowerCase()} `)
    .replace(LEAD, '$1')
    .replace(/(^|[;&|({])[ \t]*(?:\.|include)[ \t]/gm, '$1source ');
}

function argumentsIn(text: string): string[] {
  return [...new Set(text.split(/[\s"'=;&|()<>]+/))];
}

/** A path less the start that only the running script knows. */
function tailOf(word: string): string {
  return word.replace(/^.*[$}][^/]*\/|^(\.{0,2}\/)+/, '');
}

/** A path may start at the top or beside its script. */
function placesIn(text: string, caller = ''): Set<string> {
  const tails = ['.', ...argumentsIn(text).map(tailOf)];
  const starts = ['.', posix.dirname(caller)];
  return new Set(starts.flatMap((start) => tails.map((tail) => posix.join(start, tail).replace(/\/$/, ''))));
}

function calledBy(text: string, near: ReadonlySet<string>, named: Named, tree: TreeFiles): string[] {
  const isCode = (path: string): boolean => SHELL.test(path) || SCRIPT.test(path) || languageOf(path) !== undefined;
  const isProgram = (path: string): boolean => tree.entries.get(path)?.mode === '100755' || /\.(ba|z)?sh$/.test(path);
  const isForAll = WORKSPACES.test(text);
  const manifests = isForAll || PACKAGE_MANAGER.test(text) ? (named.get('package.json') ?? []) : [];
  const modules = [...text.matchAll(/\bpython[\d.]* +-m +([\w.]+)/g)].flatMap(([, name = '']) =>
    ['.py', '/__main__.py'].map((ending) => `${name.replaceAll('.', '/')}${ending}`),
  );
  const launched = [...text.matchAll(LAUNCHER)].flatMap(([, word = '']) => [word, posix.join(word, 'main.go')]);
  const resolve = (word: string): readonly string[] => filesMeant(word, near, named);
  return [
    ...[...filesRunBy(text), ...modules, ...launched].flatMap(resolve).filter(isCode),
    // Any program may start another, as `timeout` and `xargs` do.
    ...argumentsIn(text)
      .filter((word) => /[/.]/.test(word))
      .flatMap(resolve)
      .filter(isProgram),
    ...manifests.filter((path) => isForAll || near.has(posix.dirname(path))),
  ];
}

/** A script may change to any folder that it names, or to one that only the running script knows. */
function filesMeant(word: string, near: ReadonlySet<string>, named: Named): readonly string[] {
  const tail = tailOf(word);
  const alike = (named.get(posix.basename(tail)) ?? []).filter((path) => `/${path}`.endsWith(`/${tail}`));
  if (!alike.some((path) => near.has(path))) return alike;
  return alike.filter((path) => near.has(path) || near.has(path.slice(0, -tail.length - 1)));
}

async function importedBy(text: string, path: string | undefined, paths: ReadonlySet<string>): Promise<string[]> {
  const parsed = path === undefined ? undefined : await parse(path, text);
  return parsed ? importedPaths(parsed, paths) : [];
}

/** What `command` runs of a file: all of a script, and only the recipes that it asks for. */
function piecesRun(path: string, text: string, command: string): string[] {
  if (posix.basename(path) === 'package.json') {
    const scripts = tableOf(parsePackageJson(text), 'scripts');
    const unnamed = LIFECYCLE.test(command) ? ' install prepare pack prepublishOnly' : '';
    return [...reachableScripts(command + unnamed, scripts)].map((name) => scripts[name] ?? '');
  }
  return RECIPES.test(path) ? recipesRun(text, command) : [text];
}

/** The rules that `command` asks for, those that they need or ask for in turn, and all that is no plain rule. */
function recipesRun(text: string, command: string): string[] {
  const rules = text.split(/^(?=[^\s#])/m).flatMap((block) => {
    const [, targets = '%', needs = ''] = /^([^:=\n]+):(?!:?=)(.*)/.exec(block) ?? [];
    const asked = [...wordsOf(needs), ...(block.match(/\b(make|just)\b.*/gi) ?? []).flatMap(wordsOf)];
    return wordsOf(targets).map((target) => ({ target: /[%$]/.test(target) ? '%' : target, asked, block }));
  });
  const byTarget = groupBy(rules, ({ target }) => target);
  const first = rules.find(({ target }) => !/^[.%]/.test(target))?.target ?? '';
  const wanted = new Set(['%', ...wordsOf(command), /\b(make|just) ?($|[;|)])/m.test(command) ? first : '']);
  for (const target of wanted)
    for (const word of byTarget.get(target)?.flatMap(({ asked }) => asked) ?? []) wanted.add(word);
  return rules.filter(({ target }) => wanted.has(target)).map(({ block }) => block);
}

function wordsOf(text: string): string[] {
  return text.split(/[\s;&|()"']+/).filter(Boolean);
}
