import { digest } from '../base/digest.ts';
import { remember } from '../base/memo.ts';
import { gitAnswer, gitRecords, type GitPlace } from './git.ts';
import type { Repository } from './repository.ts';

/** How the user's git turns what is stored into files on disk. */
export interface Conversions {
  /** Tells apart folders that were written from one tree under different settings. Safe in a file name. */
  readonly id: string;
  /** The settings for line endings, as lines of a `[core]` section. */
  readonly lineEndings: readonly string[];
  /** Git LFS replaces its pointers with content. */
  readonly hasLfs: boolean;
}

const known = new WeakMap<Repository, Promise<Conversions>>();

export function conversionsOf(repo: Repository): Promise<Conversions> {
  return remember(known, repo, async () => {
    const listing =
      (await gitAnswer(repo, ['config', '--get-regexp', String.raw`^(core\.(autocrlf|eol)$|filter\.)`])) ?? '';
    const smudge = listing.match(/^filter\.lfs\.(process|smudge) .*/gm)?.at(-1);
    const isSkipped = /^(1|true|on|yes)$/i.test(repo.env['GIT_LFS_SKIP_SMUDGE'] ?? '');
    return {
      id: digest([listing, isSkipped]).slice(0, 8),
      lineEndings: [...listing.matchAll(/^core\.(\w+)(?: (\w+))?$/gm)].map(
        ([, key, value = 'true']) => `${key} = ${value}`,
      ),
      hasLfs: smudge !== undefined && !smudge.includes('--skip') && !isSkipped,
    };
  });
}

/** The files of the place's index that Git LFS keeps. */
export function lfsPaths(place: GitPlace): Promise<string[]> {
  return gitRecords(place, ['ls-files', '-z', '--', ':(attr:filter=lfs)']);
}
