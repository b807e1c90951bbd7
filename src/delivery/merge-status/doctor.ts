import picomatch from 'picomatch';
import type { CodeHost, Protection } from '../../forges/ports.ts';
import { MERGE_STATUS } from './status.ts';

export interface MergeCheck {
  readonly name: string;
  readonly status: 'ok' | 'warning' | 'problem';
  readonly message: string;
  readonly remedy?: string;
}

/** Whether the merge status can be posted and is required, and whether the token could get around the gate. */
export async function checkMergeStatus(host: CodeHost): Promise<MergeCheck[]> {
  const [self, branch] = await Promise.all([host.self(), host.defaultBranch()]);
  const protection = await host.protection(branch);
  return [
    { name: 'token', ...posting(protection, self) },
    { name: 'required', ...requirement(protection, branch) },
    { name: 'gate', ...merging(protection, self, branch) },
  ];
}

type Finding = Omit<MergeCheck, 'name'>;

function posting({ canPostStatus }: Protection, self: string): Finding {
  if (canPostStatus === true) return { status: 'ok', message: `${self} can post ${MERGE_STATUS}` };
  const remedy = 'give the token and its account write access to commit statuses';
  return canPostStatus === false
    ? { status: 'problem', message: `${self} cannot post ${MERGE_STATUS}`, remedy }
    : { status: 'warning', message: `the forge does not say whether ${self} can post ${MERGE_STATUS}`, remedy };
}

function requirement({ requiredStatuses }: Protection, branch: string): Finding {
  const remedy = `list ${MERGE_STATUS} among the required status checks in the protection of ${branch}`;
  if (requiredStatuses === 'unknown')
    return { status: 'warning', message: `this token cannot see which checks ${branch} requires`, remedy };
  // In a forge's patterns `*` also matches a slash.
  return requiredStatuses.some((pattern) => pattern !== '' && picomatch.isMatch(MERGE_STATUS, pattern, { bash: true }))
    ? { status: 'ok', message: `${branch} requires ${MERGE_STATUS}` }
    : { status: 'warning', message: `${branch} does not require ${MERGE_STATUS}, so red work can be merged`, remedy };
}

function merging({ canMerge }: Protection, self: string, branch: string): Finding {
  if (canMerge === false) return { status: 'ok', message: `${self} cannot merge into ${branch} without a person` };
  const claim = `${self} could merge into ${branch} with no approval`;
  return {
    status: 'warning',
    message: canMerge === true ? claim : `the forge does not say whether ${claim}`,
    remedy: `give Ratchet an account of its own, and have the protection of ${branch} require an approval`,
  };
}
