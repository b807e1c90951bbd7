import { digest } from '../base/digest.ts';
import { commitFiles } from '../git/file-commits.ts';
import { localRefs } from '../git/refs.ts';
import { remoteRefs } from '../git/remote-refs.ts';
import type { Repository } from '../git/repository.ts';
import { forgeError } from './errors.ts';
import type { Attachment } from './ports.ts';

/** A name that is safe in a path, an address and a Markdown link. */
function plainName(name: string): string {
  return name.replace(/[^\w.-]+/g, '-').replace(/^[.-]+/, '') || 'file';
}

/** A name by which the same file is found again. */
export function nameByContent({ name, content }: Attachment): string {
  return `${digest(content.toString('base64')).slice(0, 12)}-${plainName(name)}`;
}

/** Keeps a file under a ref, for a forge with no attachments. The same file always gives the same commit. */
export async function storeEvidence(
  repo: Repository,
  remote: string | undefined,
  file: Attachment,
): Promise<{ ref: string; commit: string; path: string }> {
  const path = plainName(file.name);
  const files = new Map([[path, file.content]]);
  const commit = await commitFiles(repo, { parent: undefined, message: 'Evidence\n', timeMs: 0, files });
  const ref = `refs/ratchet/evidence/${commit}`;
  const refs = remote ? remoteRefs(repo, remote) : localRefs(repo);
  const reply = await refs.swap([{ ref, to: commit }]);
  if (reply.status === 'unsure' && (await refs.read(ref)) !== commit) {
    throw forgeError('forge-refused', `cannot store ${path}: ${reply.reason}`, 'check that you may push to the remote');
  }
  return { ref, commit, path };
}
