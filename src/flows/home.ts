import { join } from 'node:path';
import { digest } from '../base/digest.ts';
import { defaultRemote } from '../git/remote-refs.ts';
import type { Project } from '../project/project.ts';
import { systemDisk } from '../runtime/disk.ts';
import { leaseSite } from '../runtime/lease.ts';
import { journalInFolder, journalInLease } from '../runtime/rolling-journal.ts';
import type { Flow } from './flow.ts';
import type { FlowHome } from './ports.ts';

/** A shared flow keeps everything on the remote, where there is one, so that any machine can go on with it. */
export async function homeOf({ repo, host }: Project, { name, shared }: Flow): Promise<FlowHome> {
  const remote = shared ? await defaultRemote(repo) : undefined;
  const path = `flows/${safeName(name)}`;
  const site = leaseSite(repo, path, { remote, asBranch: shared === 'branch' });
  return {
    site,
    signal: host.signal,
    journal: remote ? journalInLease(site) : journalInFolder(join(repo.stateDir, path), systemDisk),
  };
}

/** Fit for a ref and for a folder, also where case makes no difference. */
export function safeName(name: string): string {
  const safe = name
    .toLowerCase()
    .replace(/[^\w-]+/g, '-')
    .slice(0, 60);
  return safe === name ? name : `${safe}-${digest(name).slice(0, 8)}`;
}
