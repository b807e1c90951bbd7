import { errorsOf, type RatchetError } from '../base/errors.ts';

export const GIT_ERRORS = {
  'git-missing': 'Ratchet keeps all of its state in git, and found no `git` on the PATH.',
  'git-failed': 'A git command failed in a way that Ratchet does not expect. The message quotes git.',
  'remote-unreachable': 'The git remote did not answer, or answered that it is down or busy. The message quotes git.',
  'not-a-repository': 'Ratchet works in the checkout of a git repository: the current folder, or the one in --repo.',
  'no-commits': 'Every verdict compares a candidate with a base commit, so the repository needs at least one.',
  'unknown-revision': 'A branch, tag or commit that was named does not exist in this repository.',
  'no-merge-base':
    'The candidate shares no history with the default branch. In a shallow clone the shared commit may be cut off.',
} as const;

export const gitError = errorsOf(GIT_ERRORS);

/** What curl and ssh say of a server or network that is down. A refused login or a wrong path reads otherwise. */
const OUT_OF_REACH =
  /returned error: (5\d\d|429)|HTTP (5\d\d|429)|response 5\d\d|could(n't| not) (resolve|connect)|failed to connect|unable to (connect|look up)|connection (refused|reset|closed|timed out)|operation timed out|empty reply from server|(recv|send) failure|network is unreachable|no route to host|did not answer in time/i;

/** The error for a message that quotes git, where that says the remote is out of reach. */
export function outOfReach(message: string): RatchetError | undefined {
  const hint = 'check the address and the network, then run the command again';
  return OUT_OF_REACH.test(message) ? gitError('remote-unreachable', message, hint) : undefined;
}
