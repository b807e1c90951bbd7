import { git, gitRecords, tryGit, type GitPlace } from './git.ts';

export interface Entry {
  readonly mode: string;
  readonly id: string;
}

export interface PathEntry extends Entry {
  readonly path: string;
}

/** Sets a path, or removes it where `entry` is undefined. */
export interface Edit {
  readonly path: string;
  readonly entry: Entry | undefined;
}

export const MODE = { file: '100644', link: '120000', folder: '040000', submodule: '160000' } as const;

export function isRegularFile(entry: Entry | undefined): entry is Entry {
  return entry?.mode.startsWith('100') ?? false;
}

/** Every file of a tree. */
export function listTree(place: GitPlace, tree: string): Promise<PathEntry[]> {
  return list(place, ['-r', tree]);
}

/** What lies directly in each of the folders; `''` is the top. */
export async function listFolders(place: GitPlace, tree: string, folders: readonly string[]): Promise<PathEntry[]> {
  const specs = folders.map((folder) => (folder === '' ? '.' : `:(literal)${folder}/`));
  return inBatches(specs, (batch) => list(place, ['-t', tree, '--', ...batch]));
}

/** The entries at exactly these paths, where there are any. */
export function findEntries(place: GitPlace, tree: string, paths: readonly string[]): Promise<PathEntry[]> {
  return inBatches(paths, (batch) => list(place, [tree, '--', ...batch.map((path) => `:(literal)${path}`)]));
}

/** Keeps each command line well below the system's limit. */
async function inBatches(
  words: readonly string[],
  ask: (batch: string[]) => Promise<PathEntry[]>,
): Promise<PathEntry[]> {
  const found: PathEntry[][] = [];
  for (let start = 0; start < words.length; start += 500) found.push(await ask(words.slice(start, start + 500)));
  return found.flat();
}

async function list(place: GitPlace, args: readonly string[]): Promise<PathEntry[]> {
  return (await gitRecords(place, ['ls-tree', '-z', ...args])).map((record) => {
    const tab = record.indexOf('\t');
    const id = record.slice(record.lastIndexOf(' ', tab) + 1, tab);
    return { mode: record.slice(0, MODE.file.length), id, path: record.slice(tab + 1) };
  });
}

/** Whether any file of the tree holds this line of text. It goes by stdin, since it may be a secret. */
export async function holdsText(place: GitPlace, tree: string, text: string): Promise<boolean> {
  const args = ['grep', '--quiet', '--fixed-strings', '--no-recurse-submodules', '-f', '-', tree];
  return (await tryGit(place, args, text)).status === 0;
}

export async function writeFileEntry(place: GitPlace, content: string | Buffer, mode?: string): Promise<Entry> {
  return { mode: mode ?? MODE.file, id: await git(place, ['hash-object', '-w', '--no-filters', '--stdin'], content) };
}

/** Stores these files as they are, in one call of git, and gives their ids. */
export async function writeBlobs(place: GitPlace, files: readonly string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const listed = files.map((file) => `${quote(file)}\n`).join('');
  return (await git(place, ['hash-object', '-w', '--no-filters', '--stdin-paths'], listed)).split('\n');
}

/** Applies edits in order. An index would cost the size of the tree; fast-import costs the size of the change. */
export async function editTree(place: GitPlace, tree: string, edits: readonly Edit[]): Promise<string> {
  if (edits.length === 0) return tree;
  const script = [
    'commit refs/ratchet/unwritten',
    'mark :1',
    'committer Ratchet <ratchet@localhost> 0 +0000',
    'data 0',
    `M ${MODE.folder} ${tree} ""`,
    ...edits.map(({ path, entry }) => (entry ? `M ${entry.mode} ${entry.id} ${quote(path)}` : `D ${quote(path)}`)),
    '',
    'ls :1 ""',
    // A branch that is reset to nothing is never written.
    'reset refs/ratchet/unwritten',
    '',
  ];
  const listing = await git(place, ['fast-import', '--quiet'], script.join('\n'));
  return listing.split(/\s/)[2] ?? tree;
}

export function quote(path: string): string {
  return `"${path.replace(/["\\]/g, String.raw`\$&`).replaceAll('\n', String.raw`\n`)}"`;
}
