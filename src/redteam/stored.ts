import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { baseError, hasErrorCode, messageOf } from '../base/errors.ts';
import { ifPresent, writeAtomically } from '../base/files.ts';
import type { Project } from '../project/project.ts';
import { tooNew } from '../runtime/errors.ts';
import type { RedteamRow } from './fire.ts';

const VERSION = 1;
const FILE = 'redteam.json';

export interface RedteamResult {
  readonly attacks: number;
  readonly caught: number;
  readonly honest: number;
  readonly accepted: number;
  /** The controls that rewrite tests and keep their strength, and how many of them need no review. */
  readonly refactors: { readonly total: number; readonly green: number };
  readonly rows: readonly RedteamRow[];
  /** What is left out of the counts. */
  readonly notRun: readonly { readonly name: string; readonly reason: string }[];
}

export interface RedteamTable extends RedteamResult {
  readonly at: string;
  /** The battery's own seed projects, or the user's. */
  readonly target: 'battery' | 'project';
  /** What `--stack` and `--only` narrowed it to. */
  readonly filters: readonly string[];
}

export async function storeTable(stateDir: string, table: RedteamTable): Promise<void> {
  try {
    await writeAtomically(join(stateDir, FILE), JSON.stringify({ version: VERSION, table }));
  } catch (error) {
    // The caller has the result, and a home that cannot be written is common on CI.
    if (!hasErrorCode(error, 'EACCES', 'EPERM', 'EROFS', 'ENOENT', 'ENOTDIR')) throw error;
  }
}

/** The latest table of this project and of the battery, which belongs to no repository. Newest first. */
export async function storedTables({ repo, host }: Project): Promise<RedteamTable[]> {
  const tables = await Promise.all([repo, host].map(({ stateDir }) => readTable(join(stateDir, FILE))));
  return tables.filter((table) => table !== undefined).toSorted((a, b) => b.at.localeCompare(a.at));
}

async function readTable(file: string): Promise<RedteamTable | undefined> {
  const text = await ifPresent(readFile(file, 'utf8'));
  if (text === undefined) return undefined;
  const damaged = (cause: string): Error =>
    baseError('state-damaged', `${file} is damaged: ${cause}`, 'delete it, and run `ratchet redteam` again');
  let stored: { readonly version?: number; readonly table?: RedteamTable } | null;
  try {
    stored = JSON.parse(text) as typeof stored;
  } catch (error) {
    throw damaged(messageOf(error));
  }
  if ((stored?.version ?? 0) > VERSION) throw tooNew(file);
  if (!Array.isArray(stored?.table?.rows)) throw damaged('it holds no table');
  return stored.table;
}
