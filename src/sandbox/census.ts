import { readFileSync, readdirSync, statSync, statfsSync } from 'node:fs';

/** The mounts in which a sandbox's files take memory: its top folder, and `/dev` with `/dev/shm`. */
const IN_MEMORY = ['', '/dev'];

/**
 * The top folder of the sandbox that process `pid` started, as seen from outside. Its `/proc` lists that sandbox's
 * processes and no others. Undefined until the sandbox has been set up.
 */
export function findSandboxRoot(pid: number): string | undefined {
  const ownProc = ifShown(() => statSync('/proc').dev);
  const family = new Set([pid]);
  const all = processesIn('');
  // In the order of birth, though ids wrap around.
  for (const id of [...all.filter((other) => other > pid), ...all.filter((other) => other < pid)]) {
    if (!family.has(total(procFile('', id, 'status'), 'PPid'))) continue;
    family.add(id);
    const root = `/proc/${id}/root`;
    const proc = ifShown(() => statSync(`${root}/proc/1`).dev);
    if (proc !== undefined && proc !== ownProc) return root;
  }
  return undefined;
}

export function processesIn(root: string): number[] {
  return (ifShown(() => readdirSync(`${root}/proc`)) ?? []).map(Number).filter(Number.isInteger);
}

/** Memory that was only reserved does not count, nor do pages of files on disk. Shared pages count for each process. */
export function roughUse(root: string, ids: readonly number[]): { threads: number; bytes: number } {
  const status = ids.map((id) => procFile(root, id, 'status')).join('');
  return {
    threads: total(status, 'Threads'),
    bytes: total(status, 'RssAnon|RssShmem|VmSwap') * 1024 + fileBytes(root),
  };
}

/** Counts a shared page once. The kernel walks every page for this, which takes long. */
export function exactBytes(root: string, ids: readonly number[]): number {
  const rollups = ids.map((id) => procFile(root, id, 'smaps_rollup')).join('');
  const bytes = (names: string): number => total(rollups, names) * 1024;
  // A file in memory that a process has mapped is among its pages already.
  return bytes('Pss|SwapPss') - bytes('Pss_File') + Math.max(0, fileBytes(root) - bytes('Pss_Shmem'));
}

function fileBytes(root: string): number {
  const mounts = IN_MEMORY.flatMap((path) => ifShown(() => statfsSync(`${root}${path}/`)) ?? []);
  return mounts.reduce((sum, { blocks, bfree, bsize }) => sum + (blocks - bfree) * bsize, 0);
}

function procFile(root: string, id: number, name: string): string {
  return ifShown(() => readFileSync(`${root}/proc/${id}/${name}`, 'latin1')) ?? '';
}

/** The sum of the lines `Name: number` with any of these names. */
function total(text: string, names: string): number {
  const lines = [...text.matchAll(new RegExp(String.raw`^(?:${names}):\s+(\d+)`, 'gm'))];
  return lines.reduce((sum, [, value]) => sum + Number(value), 0);
}

/** A process can end at any moment, and some kernels show less of it. Neither may stop a command that does no harm. */
export function ifShown<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
