import { conversionsOf, lfsPaths } from '../../git/conversions.ts';
import type { Repository } from '../../git/repository.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import type { Finding } from '../finding.ts';
import { bounded, finding } from '../rules.ts';
import { submodulesOf } from './installed.ts';

/** What the base refers to, and workspaces cannot be given. */
export async function missingContent(repo: Repository, base: TreeFiles): Promise<Finding[]> {
  const absent = submodulesOf(repo, base).filter(({ isPopulated }) => !isPopulated);
  const usesLfs = (await base.text('.gitattributes'))?.includes('filter=lfs');
  const pointers = usesLfs && !(await conversionsOf(repo)).hasLfs ? (await lfsPaths(repo)).slice(0, 1) : [];
  const note = (file: string, message: string): Finding => finding('content_missing', 'note', message, { file });
  return bounded([
    ...absent.map(({ path }) => note(path, 'checks find this submodule empty; run `git submodule update --init`')),
    ...pointers.map((path) => note(path, 'checks find only pointers in LFS files such as this; run `git lfs install`')),
  ]);
}
