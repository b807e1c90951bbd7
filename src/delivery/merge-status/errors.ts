import { errorsOf } from '../../base/errors.ts';

export const MERGE_STATUS_ERRORS = {
  'no-pull': 'A merge status belongs to an open pull request. Ratchet takes it from --pull, the CI event, or --head.',
  'pull-conflicts': 'A pull request is graded as it would be merged, so one with conflicts cannot be graded.',
  'stranger-unconfined':
    'Without the sandbox, a pull request’s code could read the token that posts its status, so a fork’s is never run.',
} as const;

export const mergeStatusError = errorsOf(MERGE_STATUS_ERRORS);
