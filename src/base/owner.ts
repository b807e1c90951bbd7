import { execFileSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { digest } from './digest.ts';

/** Names one process for ever: ids are reused, but never with the same start time. Safe in a file name. */
export type OwnerId = `${string}-${number}-${string}`;

export type Liveness = 'alive' | 'dead' | 'elsewhere';

let own: OwnerId | undefined;

export function ownId(): OwnerId {
  own ??= `${machineId()}-${process.pid}-${startTime(process.pid) ?? ''}`;
  return own;
}

/** Only looks: a stored process id is never signalled. */
export function livenessOf(owner: string): Liveness {
  const [machine, pid, started] = owner.split('-');
  if (machine !== ownId().split('-')[0]) return 'elsewhere';
  return startTime(Number(pid)) === started ? 'alive' : 'dead';
}

/** Process ids mean the same only within one boot of one process namespace. */
function machineId(): string {
  const scope =
    process.platform === 'linux'
      ? [readFileSync('/proc/sys/kernel/random/boot_id', 'utf8'), readlinkSync('/proc/self/ns/pid')]
      : [];
  return digest([hostname(), ...scope]).slice(0, 12);
}

function startTime(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux') {
      const started = execFileSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], { env: { TZ: 'UTC' } });
      return digest(started.toString()).slice(0, 12);
    }
    const status = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = status.slice(status.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}
