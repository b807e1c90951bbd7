import { errorsOf } from '../base/errors.ts';

export const GIT_ERRORS = {
  'git-missing': 'Ratchet keeps all of its state in git, and found no `git` on the PATH.',
  'git-failed': 'A git command failed in a way that Ratchet does not expect. The message quotes git.',
  'not-a-repository': 'Ratchet works in the checkout of a git repository: the current folder, or the one in --repo.',
  'no-commits': 'Every verdict compares a candidate with a base commit, so the repository needs at least one.',
  'unknown-revision': 'A branch, tag or commit that was named does not exist in this repository.',
  'no-merge-base':
    'The candidate shares no history with the default branch. In a shallow clone the shared commit may be cut off.',
} as const;

export const gitError = errorsOf(GIT_ERRORS);
