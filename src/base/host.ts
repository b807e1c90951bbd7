import { homedir } from 'node:os';
import { join } from 'node:path';

export type Env = Readonly<Record<string, string | undefined>>;

/** What Ratchet knows of the machine and its caller. Nothing else in the library reads the environment. */
export interface Host {
  readonly env: Env;
  readonly home: string;
  /** Ratchet's folder among the user's own state. No sandbox can see it. */
  readonly stateDir: string;
  /** Aborting it ends every process that was started for the call. */
  readonly signal: AbortSignal;
}

export interface HostOptions {
  /** Defaults to `process.env`. */
  readonly env?: Env;
  readonly signal?: AbortSignal;
}

export function describeHost({ env = process.env, signal = new AbortController().signal }: HostOptions = {}): Host {
  const home = env['HOME'] || homedir();
  return { env, home, stateDir: join(env['XDG_STATE_HOME'] || join(home, '.local/state'), 'ratchet'), signal };
}
