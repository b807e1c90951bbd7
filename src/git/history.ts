import { appendFile, link, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { digest } from '../base/digest.ts';
import { ifPresent, listFolder } from '../base/files.ts';
import { byRecency, cacheFolder, touch } from '../base/folders.ts';
import { heldBy } from './ancestry.ts';
import { conversionsOf, lfsPaths } from './conversions.ts';
import { git, gitAnswer, gitBytes, nulSeparated, withEnv, type GitPlace } from './git.ts';
import { RATCHET_IDENTITY, type Repository } from './repository.ts';
import { mergeBase } from './revisions.ts';

const WHOLE_INDEX = ['-c', 'core.splitIndex=false'];
const MAX_CANDIDATES = 100;
/** Git slows down with each pack, so past this many the history is packed anew. */
const MAX_PACK_FILES = 100;

/** A git directory for workspaces that holds `commit`, its history and nothing else. */
export async function historyFolder(repo: Repository, commit: string): Promise<string> {
  const cache = join(repo.stateDir, 'history');
  const { id, lineEndings } = await conversionsOf(repo);
  const shallow = await ifPresent(readFile(join(repo.commonDir, 'shallow'), 'utf8'));
  // Packs that were made before a clone was deepened lack the commits that came with that.
  const kind = digest([id, shallow]).slice(0, 8);
  return cacheFolder(repo.stateDir, join(cache, `${commit}-${kind}`), async (draft) => {
    const format = `--object-format=${commit.length === 40 ? 'sha1' : 'sha256'}`;
    await git({ cwd: draft, env: repo.env }, ['init', '--quiet', '--bare', '--template=', '-b', 'main', format]);
    const settings = ['[core]', 'bare = false', ...lineEndings, '[user]', 'name = Agent', 'email = agent@localhost'];
    await appendFile(join(draft, 'config'), `${settings.join('\n')}\n`);
    if (shallow) await writeFile(join(draft, 'shallow'), shallow);

    const packs = join(draft, 'objects/pack');
    const alike = (await byRecency(cache)).filter((name) => name.endsWith(kind)).map((name) => join(cache, name));
    const filters = await gitAnswer(repo, ['config', '--get-regexp', String.raw`^remote\..*\.partialclonefilter$`]);
    const ancestor = await ancestorFolder(repo, alike.slice(0, MAX_CANDIDATES), commit, filters !== undefined);
    const earlier = ancestor && (await reusePacks(ancestor, packs));
    const range = `${commit}\n${earlier ? `^${earlier}\n` : ''}`;
    // An object that a partial clone never fetched stays missing. Only `rev-list` can walk past a missing tree.
    const pack = ['pack-objects', '--quiet', '--window=0', '--missing=allow-any', join(packs, 'pack')];
    const list = ['rev-list', '--objects', '--missing=allow-any', '--stdin'];
    if (filters?.includes('tree:')) await git(repo, pack, await gitBytes(repo, list, range));
    else await git(repo, [...pack, '--revs'], range);
    await putAt({ cwd: draft, env: { ...repo.env, GIT_DIR: draft, GIT_WORK_TREE: draft } }, commit);
  });
}

async function putAt(place: GitPlace, commit: string): Promise<void> {
  await git(place, ['update-ref', 'refs/heads/main', commit]);
  await git(place, [...WHOLE_INDEX, 'read-tree', commit]);
  // This git has no LFS, so it would show their content as a change, and a reset would put pointers in its place.
  const large = await lfsPaths(place);
  if (large.length === 0) return;
  await git(place, [...WHOLE_INDEX, 'update-index', '--skip-worktree', '-z', '--stdin'], nulSeparated(large));
}

const commitIn = (folder: string): string => basename(folder).split('-')[0] ?? '';

/** Links the packs of an ancestor, so that only what came since has to be packed. */
async function reusePacks(folder: string, to: string): Promise<string | undefined> {
  if (!(await touch(folder))) return undefined;
  const from = join(folder, 'objects/pack');
  const files = await listFolder(from);
  if (files.length > MAX_PACK_FILES) return undefined;
  await Promise.all(files.map((file) => link(join(from, file), join(to, file))));
  return commitIn(folder);
}

/** Where no ancestor is cached, one is made at the fork from the latest, which then serves each further branch. */
async function ancestorFolder(
  repo: Repository,
  cached: readonly string[],
  commit: string,
  isPartial: boolean,
): Promise<string | undefined> {
  const [latest] = cached;
  if (!latest) return undefined;
  const held = await heldBy(repo, commit, cached.map(commitIn));
  if (held.length > 0) return cached.find((folder) => held.includes(commitIn(folder)));
  // The fork's files may be fetched only later, and its packs would never gain them.
  if (isPartial) return undefined;
  // Git may have collected the commit of an old folder.
  const fork = await mergeBase(repo, commit, commitIn(latest)).catch(() => undefined);
  return fork === undefined || fork === commit ? undefined : historyFolder(repo, fork);
}

/** A commit of `tree` with no history. The same tree always gives the same commit. */
export function rootCommit(repo: Repository, tree: string): Promise<string> {
  const date = '2000-01-01T00:00:00Z';
  const place = withEnv(repo, { ...RATCHET_IDENTITY, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
  return git(place, ['commit-tree', '--no-gpg-sign', tree], 'Base\n');
}
