import { statSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../../base/digest.ts';
import { writeAtomically } from '../../base/files.ts';
import { evict, touch } from '../../base/folders.ts';

const FORMAT = 1;
const KEPT_ENTRIES = 500;

interface Entry<Value> {
  readonly format: number;
  /** The toolchain files that the value was measured with, and their stamps at that time. */
  readonly watched: Readonly<Record<string, string>>;
  readonly value: Value;
}

export function stampOf(path: string): string {
  const found = statSync(path, { throwIfNoEntry: false, bigint: true });
  return found ? `${found.ino}:${found.size}:${found.mtimeNs}` : 'absent';
}

/** Results that can be measured again. An entry that cannot be read is therefore only a miss. */
export class ResultCache {
  readonly #folder: string;
  readonly #context: () => Promise<string>;
  readonly #reads: boolean;
  readonly #watched: Record<string, string> = {};

  /** `context` is all that results depend on besides their key. Without `reads`, results are only stored. */
  constructor(stateDir: string, context: () => Promise<string>, reads: boolean) {
    this.#folder = join(stateDir, 'results');
    this.#context = context;
    this.#reads = reads;
  }

  /** From now on, what is stored is good only while these paths stay as they are. */
  watch(paths: readonly string[]): void {
    for (const path of paths) this.#watched[path] ??= stampOf(path);
  }

  async get<Value>(key: unknown): Promise<Value | undefined> {
    if (!this.#reads) return undefined;
    const file = await this.#fileOf(key);
    const entry = await readFile(file, 'utf8')
      .then((text) => JSON.parse(text) as Entry<Value> | undefined)
      .catch(() => undefined);
    if (entry?.format !== FORMAT) return undefined;
    if (Object.entries(entry.watched).some(([path, stamp]) => stampOf(path) !== stamp)) return undefined;
    Object.assign(this.#watched, entry.watched);
    await touch(file);
    return entry.value;
  }

  async set(key: unknown, value: unknown): Promise<void> {
    const file = await this.#fileOf(key);
    await writeAtomically(file, JSON.stringify({ format: FORMAT, watched: this.#watched, value }));
    // Looking at every entry on every write would cost more than the write.
    if (file.endsWith('0.json')) await evict(this.#folder, KEPT_ENTRIES);
  }

  async delete(key: unknown): Promise<void> {
    await rm(await this.#fileOf(key), { force: true });
  }

  async #fileOf(key: unknown): Promise<string> {
    return join(this.#folder, `${digest([await this.#context(), key])}.json`);
  }
}
