import { copyFile, link, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifPresent, listFolder } from '../base/files.ts';
import { byRecency, cacheFolder } from '../base/folders.ts';
import { conversionsOf, lfsPaths } from './conversions.ts';
import { git, nulSeparated, withEnv } from './git.ts';
import { RATCHET_IDENTITY, type Repository } from './repository.ts';
import { isAncestor } from './revisions.ts';

/** A git directory for workspaces that holds `commit`, its history and nothing else. */
export async function historyFolder(repo: Repository, commit: string): Promise<string> {
  const cache = join(repo.stateDir, 'history');
  const { id, lineEndings } = await conversionsOf(repo);
  return cacheFolder(repo.stateDir, join(cache, `${commit}-${id}`), async (draft) => {
    const place = { cwd: draft, env: { ...repo.env, GIT_DIR: draft, GIT_WORK_TREE: draft } };
    const format = `--object-format=${commit.length === 40 ? 'sha1' : 'sha256'}`;
    await git({ cwd: draft, env: repo.env }, ['init', '--quiet', '--bare', '--template=', '-b', 'main', format]);
    const settings = [
      '[core]',
      'bare = false',
      ...lineEndings,
      '[user]',
      'name = Agent',
      'email = agent@localhost',
      '',
    ].join('\n');
    await writeFile(join(draft, 'config'), (await readFile(join(draft, 'config'), 'utf8')) + settings);

    const packs = join(draft, 'objects/pack');
    const earlier = await reusePacks(repo, cache, commit, packs);
    // An object that a partial clone never fetched stays missing.
    const pack = ['pack-objects', '--quiet', '--revs', '--window=0', '--missing=allow-any', join(packs, 'pack')];
    await git(repo, pack, `${commit}\n${earlier ? `^${earlier}\n` : ''}`);
    await ifPresent(copyFile(join(repo.commonDir, 'shallow'), join(draft, 'shallow')));
    await git(place, ['update-ref', 'refs/heads/main', commit]);
    await git(place, ['-c', 'core.splitIndex=false', 'read-tree', commit]);
    // This git has no LFS, so it would show their content as a change, and a reset would put pointers in its place.
    const large = await lfsPaths(place);
    if (large.length > 0)
      await git(
        place,
        ['-c', 'core.splitIndex=false', 'update-index', '--skip-worktree', '-z', '--stdin'],
        nulSeparated(large),
      );
  });
}

/** Links the packs of a cached ancestor, so that only what came since has to be packed. */
async function reusePacks(repo: Repository, cache: string, commit: string, to: string): Promise<string | undefined> {
  for (const name of (await byRecency(cache)).slice(0, 3)) {
    const [earlier = ''] = name.split('-');
    const from = join(cache, name, 'objects/pack');
    const files = await listFolder(from);
    if (files.length > 100 || !(await isAncestor(repo, earlier, commit))) continue;
    await Promise.all(files.map((file) => link(join(from, file), join(to, file))));
    return earlier;
  }
  return undefined;
}

/** A commit of `tree` with no history. The same tree always gives the same commit. */
export function rootCommit(repo: Repository, tree: string): Promise<string> {
  const date = '2000-01-01T00:00:00Z';
  const place = withEnv(repo, { ...RATCHET_IDENTITY, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
  return git(place, ['commit-tree', '--no-gpg-sign', tree], 'Base\n');
}
