import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MIB, decodeText, ifPresent, readUserFile } from '../base/files.ts';
import { likelyMeant } from '../base/text.ts';
import { resolveCommit } from '../git/revisions.ts';
import { openProject, type ProjectOptions } from '../project/project.ts';
import { parsePackageJson, requiredPackages } from '../project/stacks/package-json.ts';
import type { SandboxChoice } from '../sandbox/confinement.ts';
import { openVerifier } from '../verify/verifier.ts';
import { oracleError } from './errors.ts';
import { gather } from './gather.ts';
import type { InstalledPackage } from './installed/package.ts';
import { openShelf, type Shelf } from './installed/shelf.ts';
import type { DocsSection } from './oracle.ts';
import { present } from './present.ts';
import { SOURCES_FILE } from './sources/name.ts';
import type { SourceAnswer } from './sources/sources.ts';
import type { Ecosystem } from './symptoms.ts';

export interface DocsOptions extends ProjectOptions {
  /** As it is installed or imported. */
  readonly package: string;
  /** A name, or `Owner.member`. Without one, an overview. */
  readonly symbol?: string | undefined;
  /** Defaults to `HEAD`. */
  readonly base?: string | undefined;
  /** A file to try in place of the base's scrapers.yaml. */
  readonly sources?: string | undefined;
  /** Fetches pages again, however fresh the cached ones. */
  readonly refresh?: boolean | undefined;
  readonly sandbox?: SandboxChoice | undefined;
}

export interface Docs extends DocsSection, Omit<SourceAnswer, 'excerpts'> {
  readonly package: string;
  /** Null for a package that is not installed. */
  readonly version: string | null;
}

/** What a briefing would say of a package, and what is wrong with its sources. */
export async function docs(options: DocsOptions): Promise<Docs> {
  const { package: name, symbol = '', sources: draft, refresh = false, sandbox } = options;
  const project = await openProject(options);
  const base = await resolveCommit(project.repo, options.base ?? 'HEAD');
  const verifier = await openVerifier({ project, base, sandbox });
  try {
    const shelf = await openShelf(project, verifier, base.tree);
    const committed = await shelf.files.text(SOURCES_FILE);
    const text = draft === undefined ? committed : decodeText(await readUserFile(draft, MIB));
    const installed = await findAnywhere(shelf, name);
    const [member, owner] = (symbol.match(/[\w$]+/g) ?? []).toReversed();
    const file = text === undefined ? undefined : { name: draft ?? SOURCES_FILE, text };
    const subject = { name, installed, topics: [{ name: member, owner }] };
    const gathered = await gather(subject, { project, file, version: installed?.version, refresh });
    const unread = draft === undefined && options.base === undefined ? await uncommitted(shelf, committed) : [];
    if (!installed && !gathered.sources) throw await unknownPackage(shelf, name, unread[0]);
    const { problems = [], repairs = [], diff = null } = gathered.sources ?? {};
    return {
      package: gathered.name,
      version: gathered.version,
      ...present(gathered),
      problems: [...unread, ...problems],
      repairs,
      diff,
    };
  } finally {
    await verifier.lab.tidy();
  }
}

/** Python is asked last, and only in a project that uses it, since that takes a sandbox. */
async function findAnywhere(shelf: Shelf, name: string): Promise<InstalledPackage | undefined> {
  const hasPython = [...shelf.files.entries.keys()].some((path) =>
    /\.py$|^pyproject\.toml$|^requirements.*\.txt$/.test(path),
  );
  const ecosystems: Ecosystem[] = ['javascript', 'go', 'rust', ...(hasPython ? (['python'] as const) : [])];
  for (const ecosystem of ecosystems) {
    const found = await shelf.find(ecosystem, name);
    if (found) return found;
  }
  return undefined;
}

async function uncommitted({ project }: Shelf, committed: string | undefined): Promise<string[]> {
  const inCheckout = await ifPresent(readFile(join(project.repo.root, SOURCES_FILE)).then(decodeText));
  if (inCheckout === undefined || inCheckout.replaceAll('\r', '') === committed?.replaceAll('\r', '')) return [];
  return [`${SOURCES_FILE} has uncommitted changes, which runs do not see; try them with --sources ${SOURCES_FILE}`];
}

async function unknownPackage({ files }: Shelf, name: string, unread: string | undefined): Promise<Error> {
  const required = Object.keys(requiredPackages(parsePackageJson(await files.text('package.json'))));
  const meant = required.includes(name) ? undefined : likelyMeant(name, required);
  const hint = meant
    ? `did you mean ${meant}?`
    : (unread ?? `install it, or commit a source for it in ${SOURCES_FILE}`);
  return oracleError('unknown-package', `"${name}" is not an installed dependency, and has no source`, hint);
}
