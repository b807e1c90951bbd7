import type { Env } from '../base/host.ts';
import type { Repository } from '../git/repository.ts';
import type { ForgeKind } from '../project/sections/forge.ts';
import type { Board, CodeHost } from './ports.ts';

export type HostedKind = Exclude<ForgeKind, 'local'>;

/** One repository or project on one server. */
export interface Address {
  readonly kind: HostedKind;
  readonly url: string;
  readonly repo: string;
}

export interface Connection extends Address {
  readonly token: string;
  readonly signal: AbortSignal;
  readonly env: Env;
  /** For a forge that keeps evidence under git refs: git with the token, and the remote or address to push to. */
  readonly git: { readonly repo: Repository; readonly remote: string };
}

export interface Sides {
  readonly board: Board;
  readonly host: CodeHost;
}

/** What the folder of a hosted forge exports. */
export interface Adapter {
  /** Makes no request. */
  connect(connection: Connection): Sides;
  /** The forge's usual variables that are meant for this server. */
  tokenVariables(url: URL, env: Env): string[];
  /** The command by which the forge's own CLI prints its token for this server. */
  loginCommand(url: URL): string[] | undefined;
  gitAuthorization(token: string): string;
  /** What a pull request's body says to close an item of the same repository. */
  closing(item: number): string;
  itemUrl(address: Address, item: number): string;
}
