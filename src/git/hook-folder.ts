import { gitRecords } from './git.ts';
import type { Repository } from './repository.ts';

/** The user's `core.hooksPath`, where one is set. */
export async function configuredHooksPath(repo: Repository): Promise<string | undefined> {
  // The last value is Ratchet's own, which turns hooks off for its calls.
  return (await gitRecords(repo, ['config', '-z', '--get-all', 'core.hooksPath'])).at(-2);
}
