import { git, tryGit, type GitPlace } from './git.ts';

export interface Dated {
  readonly id: string;
  readonly timeMs: number;
}

/** The latest commits on the first-parent line of `HEAD` that changed `path`, newest first. */
export async function commitsChanging(place: GitPlace, path: string, count: number): Promise<Dated[]> {
  const log = await git(place, [
    'rev-list',
    '--first-parent',
    '--timestamp',
    `--max-count=${count}`,
    'HEAD',
    '--',
    path,
  ]);
  return [...log.matchAll(/^(\d+) (\w+)$/gm)].map(([, seconds, id = '']) => ({ id, timeMs: Number(seconds) * 1000 }));
}

/** Where a remote-tracking ref was last put by anything but a push from this clone, as far as its log tells. */
export async function lastFetched(place: GitPlace, ref: string): Promise<string | undefined> {
  const log = await tryGit(place, ['reflog', 'show', '--format=%H %gs', ref, '--']);
  return /^([\da-f]+) (?!update by push$)/m.exec(log.stdout.toString())?.[1];
}
