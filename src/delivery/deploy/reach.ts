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
/** What may stand before the program of a command. */
const LEAD =
  /(^|[;&|({])[ \t]*(?:(?:if|elif|then|else|do|while|until|exec|env|time|sudo|nohup|!)[ \t]+|[@-](?=[\w.$]))+/gm;

const PROGRAM = /(?:^|[;|(])[ \t]*(?:\w+=[^\s;|(]* +)*(?:npx +(?:-\S+ +)*)?([\w-]+)/gm;

/** As in `uv run FILE` and `go run FOLDER`, and the interpreters that checks seldom use. */
const LAUNCHER = /\b(?:run|deno|php|lua|pwsh|dash|java)(?: +(?:run|-\S+))* +["']?([^\s"';|)]+)/g;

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
  const [files, programs] = [new Set<string>(), new Set<string>()];
  const queue = commands.map((text): [string, string | undefined] => [text, undefined]);
  const seen = new Set<string>();
  for (const [source, caller] of queue) {
    const text = asCommands(caller === undefined || isShell(caller) ? source : withoutDataPaths(source));
    for (const [, program = ''] of text.matchAll(PROGRAM)) programs.add(program);
    const found = [...calledBy(text, caller, named, tree), ...(await importedBy(source, caller, paths))];
    for (const path of new Set(found.filter((other) => other !== caller && isFollowed(other, caller)))) {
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
  return { files, programs };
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
    .replace(LEAD, '$1')
    .replace(/(^|[;&|({])[ \t]*(?:\.|include)[ \t]/gm, '$1source ');
}

function calledBy(text: string, caller: string | undefined, named: Named, tree: TreeFiles): string[] {
  const words = new Set(text.split(/[\s"'=;&|()<>]+/));
  const isCode = (path: string): boolean => SHELL.test(path) || SCRIPT.test(path) || languageOf(path) !== undefined;
  const isProgram = (path: string): boolean => tree.entries.get(path)?.mode === '100755' || /\.(ba|z)?sh$/.test(path);
  const folders = new Set(['.', ...[...words].map((word) => posix.normalize(word).replace(/\/$/, ''))]);
  const manifests = PACKAGE_MANAGER.test(text) ? (named.get('package.json') ?? []) : [];
  const modules = [...text.matchAll(/\bpython[\d.]* +-m +([\w.]+)/g)].flatMap(([, name = '']) =>
    ['.py', '/__main__.py'].map((ending) => `${name.replaceAll('.', '/')}${ending}`),
  );
  const launched = [...text.matchAll(LAUNCHER)].flatMap(([, word = '']) => [word, posix.join(word, 'main.go')]);
  const resolve = (word: string): readonly string[] => filesMeant(word, caller, named);
  return [
    ...[...filesRunBy(text), ...modules, ...launched].flatMap(resolve).filter(isCode),
    // Any program may start another, as `timeout` and `xargs` do.
    ...[...words]
      .filter((word) => /[/.]/.test(word))
      .flatMap(resolve)
      .filter(isProgram),
    ...manifests.filter((path) => folders.has(posix.dirname(path))),
  ];
}

/** A path may start at the top, beside its script, or in a folder that only the running script knows. */
function filesMeant(word: string, caller: string | undefined, named: Named): readonly string[] {
  const tail = word.replace(/^.*[$}][^/]*\/|^(\.{0,2}\/)+/, '');
  const alike = (named.get(posix.basename(tail)) ?? []).filter((path) => `/${path}`.endsWith(`/${tail}`));
  const exact = alike.filter((path) => path === tail || path === posix.join(posix.dirname(caller ?? ''), tail));
  return exact.length > 0 ? exact : alike;
}

async function importedBy(text: string, path: string | undefined, paths: ReadonlySet<string>): Promise<string[]> {
  const parsed = path === undefined ? undefined : await parse(path, text);
  return parsed ? importedPaths(parsed, paths) : [];
}

/** What `command` runs of a file: all of a script, and only the recipes that it asks for. */
function piecesRun(path: string, text: string, command: string): string[] {
  if (posix.basename(path) === 'package.json') {
    const scripts = tableOf(parsePackageJson(text), 'scripts');
    return [...reachableScripts(command, scripts)].map((name) => scripts[name] ?? '');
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
