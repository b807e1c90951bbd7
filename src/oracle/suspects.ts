import { posix } from 'node:path';
import { once } from '../base/memo.ts';
import { diffTrees } from '../git/diffs.ts';
import { IMPORT_STATEMENTS, importsIn, type Imported } from '../verify/syntax/import-names.ts';
import { importedPaths } from '../verify/syntax/imports.ts';
import { CALLS, ancestors, field, find, lineOf } from '../verify/syntax/nodes.ts';
import { languageOf, parse, type Node, type Parsed } from '../verify/syntax/parse.ts';
import { declarationsIn, declaredIn, type Topic } from './declarations.ts';
import type { InstalledPackage } from './installed/package.ts';
import type { Shelf } from './installed/shelf.ts';
import type { Symptom } from './symptoms.ts';

const MAX_SOURCES = 60;
const MAX_USES = 20;
const MAX_PACKAGES_SEARCHED = 8;
const MAX_ASSIGNMENTS_FOLLOWED = 3;

const NAMES = [
  'identifier',
  'property_identifier',
  'shorthand_property_identifier',
  'field_identifier',
  'type_identifier',
];
const INVOCATIONS = [...CALLS, 'new_expression', 'composite_literal', 'struct_expression'];
const FIRST_NAME = /^[\s(&*]*(?:(?:await|new)\s+)*((?:(?:this|self)\.)?[\w$#]+)/;

export interface Suspect {
  readonly name: string;
  /** A package that is missing may still have a source. */
  readonly installed: InstalledPackage | undefined;
  readonly topic: Topic;
}

interface Source extends Parsed {
  readonly imports: readonly Imported[];
}

/** The installed packages that the symptoms point at, each with what is to be looked up in it. */
export async function suspectsOf(shelf: Shelf, symptoms: readonly Symptom[]): Promise<Suspect[]> {
  const sources = once(() => sourcesAround(shelf, symptoms));
  const suspects: Suspect[] = [];
  for (const symptom of symptoms) {
    const { ecosystem, module, files } = symptom;
    const installed = module && (await shelf.find(ecosystem, module, posix.dirname(files[0] ?? '.')));
    if (installed) suspects.push(suspect(installed, { ...symptom, name: symptom.name ?? lastPart(module, installed) }));
    // Rust names a module by the last word of its `use`.
    else if (!module || ecosystem === 'rust') {
      const own = (await sources()).filter(({ language }) => language === ecosystem);
      const found = (await byUse(shelf, own, symptom)) ?? (await byOwner(shelf, own, symptom));
      if (found) suspects.push(found);
    } else suspects.push({ name: topOf(module, ecosystem), installed: undefined, topic: symptom });
  }
  return suspects;
}

const suspect = (installed: InstalledPackage, topic: Topic): Suspect => ({ name: installed.name, installed, topic });

function topOf(module: string, ecosystem: Symptom['ecosystem']): string {
  if (ecosystem === 'go') return module;
  return (ecosystem === 'python' ? /^[^.]+/ : /^(@[^/]+\/)?[^/]+/).exec(module)?.[0] ?? module;
}

/** What an import names below the package's top, such as `v4` in `uuid/v4`. */
function lastPart(module: string, { name }: InstalledPackage): string | undefined {
  const part = /[./](\w+)$/.exec(module.replace(/\.([cm]?js|json)$/, ''))?.[1];
  return part && !name.endsWith(part) && !/^(index|package)$/.test(part) ? part : undefined;
}

/** Reports carry no stack, so these stand in: the failing files, the changed ones, and what those import. */
async function sourcesAround({ project, verifier, files }: Shelf, symptoms: readonly Symptom[]): Promise<Source[]> {
  const changes = await diffTrees(project.repo, verifier.visible.tree, files.tree);
  const starts = [...symptoms.flatMap((symptom) => symptom.files), ...changes.map(({ path }) => path)];
  const paths = new Set(starts.filter((path) => languageOf(path) && files.has(path)).slice(0, MAX_SOURCES / 2));
  const sources: Source[] = [];
  for (const path of paths) {
    const parsed = await parse(path, (await files.text(path)) ?? '');
    if (!parsed) continue;
    sources.push({ ...parsed, imports: find(parsed.root, IMPORT_STATEMENTS).flatMap(importsIn) });
    const imported = importedPaths(parsed, files.entries);
    for (const next of imported) if (paths.size < MAX_SOURCES) paths.add(next);
  }
  return sources;
}

/** Follows each use of the name back to an import. */
async function byUse(shelf: Shelf, sources: readonly Source[], symptom: Symptom): Promise<Suspect | undefined> {
  for (const source of sources) {
    for (const use of usesIn(source, symptom).slice(0, MAX_USES)) {
      const { imported, value = '' } = importBehind(use, source, symptom.member ? 0 : MAX_ASSIGNMENTS_FOLLOWED) ?? {};
      const installed = imported && (await findImported(shelf, source, imported, symptom));
      if (!installed) continue;
      const words = use.match(/[\w$]+/g) ?? [];
      const called = words.length === 1 ? imported.name || imported.local : words.at(symptom.member ? -2 : -1);
      // JavaScript's errors name the variable, and its class is what documents it.
      const made = value === use ? undefined : /^new (?:[\w$]+\.)*([\w$]+)/.exec(value)?.[1];
      return suspect(installed, {
        ...symptom,
        owner: made ?? symptom.owner,
        name: symptom.name === '__init__' ? symptom.name : called,
      });
    }
  }
  return undefined;
}

/** The expressions that end in the name, or that are called with the argument. */
function usesIn({ path, text, root }: Source, { owner, name, argument, member, files, line }: Symptom): string[] {
  const callee = (call: Node | undefined): string[] => (call?.firstNamedChild ? [call.firstNamedChild.text] : []);
  const word = (name === '__init__' ? owner : name) ?? argument ?? member;
  if (!word)
    return path === files[0]
      ? find(root, INVOCATIONS)
          .filter((call) => lineOf(call) === line)
          .flatMap(callee)
      : [];
  if (!text.includes(word)) return [];
  const uses = find(root, NAMES)
    .filter((node) => node.text === word && !/import|use_|pattern/.test(node.parent?.type ?? ''))
    .flatMap((node) => {
      if (word === argument) return callee(ancestors(node).find(({ type }) => INVOCATIONS.includes(type)));
      const isMember = /^(\.|\?\.|::)$/.test(node.previousSibling?.text ?? '');
      return isMember ? (node.parent?.text ?? '') : field(node.parent, 'name')?.id === node.id ? [] : node.text;
    });
  return member ? uses.filter((use) => /^[\w$.]+$/.test(use)) : uses;
}

/** The import that an expression goes back to, and the `value` in which it is named. */
function importBehind(
  expression: string,
  source: Source,
  hops: number,
): { imported: Imported; value: string } | undefined {
  const whole = (module: string): ReturnType<typeof importBehind> => ({
    imported: { module, name: '', local: '' },
    value: expression,
  });
  const required = /^require\(["']([^"']+)/.exec(expression)?.[1];
  if (required) return whole(required);
  const first = FIRST_NAME.exec(expression)?.[1];
  if (!first) return undefined;
  const imported = source.imports.find(({ local }) => local === first || local.startsWith(`${first}.`));
  if (imported) return { imported, value: expression };
  if (source.language === 'rust' && expression.startsWith(`${first}::`)) return whole(first);
  const variable = first.replace(/[$.]/g, String.raw`\$&`);
  const assigned = new RegExp(String.raw`(?<![\w$.])${variable}(?:, \w+)?(?:: [^=\n]{1,80})? *:?= *([^=>\s].*)`);
  const value = hops > 0 ? assigned.exec(source.text)?.[1] : undefined;
  return value ? importBehind(value, source, hops - 1) : undefined;
}

/** A value's type may come from any package that these files import, unless it is the project's own. */
async function byOwner(shelf: Shelf, sources: readonly Source[], symptom: Symptom): Promise<Suspect | undefined> {
  const { owner } = symptom;
  if (!owner || !/^[A-Z]/.test(owner) || /^(NoneType|Object|Array|Promise|String|Vec|Option|Result)$/.test(owner))
    return undefined;
  const isOwner = ({ name }: { name: string }): boolean => name === owner;
  if (sources.some((source) => source.text.includes(owner) && declarationsIn(source).some(isOwner))) return undefined;
  const searched = new Set<string>();
  for (const source of sources) {
    for (const imported of source.imports) {
      const installed = await findImported(shelf, source, imported, symptom);
      if (!installed || searched.has(installed.name)) continue;
      if ((await declaredIn(installed, [owner])).some(isOwner)) return suspect(installed, symptom);
      if (searched.add(installed.name).size >= MAX_PACKAGES_SEARCHED) return undefined;
    }
  }
  return undefined;
}

function findImported(
  shelf: Shelf,
  { path }: Source,
  { module, name }: Imported,
  { ecosystem }: Symptom,
): ReturnType<Shelf['find']> {
  const separator = { python: '.', rust: '::', javascript: undefined, go: undefined }[ecosystem];
  const whole = separator && /^\w+$/.test(name) ? [module, name].filter(Boolean).join(separator) : module;
  return shelf.find(ecosystem, whole, posix.dirname(path));
}
