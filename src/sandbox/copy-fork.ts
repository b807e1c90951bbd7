import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { randomId } from '../base/digest.ts';
import { ifPresent, listFolder, regainAccess, removeFolder } from '../base/files.ts';
import { conversionsOf } from '../git/conversions.ts';
import { folderPlace, ignorePatternFor, resetFolder, stageAll, writeIndexTree } from '../git/folders.ts';
import type { Repository } from '../git/repository.ts';
import type { Sandbox } from './confinement.ts';
import { unwantedIn, type Attachment, type Fork, type ForkSpec, type Forker } from './fork.ts';
import { changedNs, mirrorInto } from './mirror.ts';
import { isGitName, walk, type Found } from './walk.ts';

const MAX_SPARES = 4;

/** One copy: its files, git's index of them, and a record of what was attached and when it was last made clean. */
class Copy {
  readonly files: string;
  readonly index: string;
  readonly record: string;

  constructor(folder: string) {
    this.files = join(folder, 'files');
    this.index = join(folder, 'index');
    this.record = join(folder, 'attached.json');
  }

  async attached(): Promise<Attachment[]> {
    return JSON.parse((await ifPresent(readFile(this.record, 'utf8'))) ?? '[]') as Attachment[];
  }

  /** Everything but what is attached. */
  contents(attached: readonly Attachment[]): Found[] {
    const isOwn = ({ path }: Found): boolean => !attached.some((attachment) => attachment.path === path);
    return [...walk(this.files, (found) => isOwn(found) && !isGitName(found.entry.name))].filter(isOwn);
  }

  changed(attached: readonly Attachment[]): Found[] {
    const cleanNs = changedNs(this.record) ?? 0n;
    return this.contents(attached).filter(({ path }) => (changedNs(join(this.files, path)) ?? 0n) > cleanNs);
  }

  async removeRepositories(attached: readonly Attachment[]): Promise<void> {
    for (const { path, entry } of this.contents(attached)) {
      if (isGitName(entry.name)) await removeFolder(join(this.files, path));
    }
  }

  /** Records the time, then waits for the file system's clock to pass it, so that every later write is later. */
  async markClean(attached: readonly Attachment[]): Promise<void> {
    await writeFile(this.record, JSON.stringify(attached));
    const tick = `${this.record}.tick`;
    for (writeFileSync(tick, '.'); changedNs(tick) === changedNs(this.record); writeFileSync(tick, '.')) await sleep(1);
  }
}

/** Forks where overlays are missing: plain copies, kept between uses and brought up to date by their differences. */
export function copyForker(repo: Repository, sandbox: Sandbox): Forker {
  const spares = join(repo.stateDir, 'copies');
  const fittingSpares = async (): Promise<string[]> => {
    const { id } = await conversionsOf(repo);
    return (await listFolder(spares)).filter((name) => name.endsWith(id)).map((name) => join(spares, name));
  };

  const describe = (spec: ForkSpec): Fork => {
    const folder = join(spec.folder, 'copy');
    const copy = new Copy(folder);
    const path = sandbox.hasNamespaces ? repo.root : copy.files;
    let reusable = true;
    return {
      folder: spec.folder,
      path,
      mounts: [{ kind: 'write', source: copy.files, at: path }],
      writtenRoot: copy.files,
      written: async () => {
        reusable &&= await isReadable(copy, spec);
        return copy.changed(spec.attachments).flatMap((found) => (found.entry.isDirectory() ? [] : found.path));
      },
      async snapshot() {
        reusable &&= await isReadable(copy, spec);
        await copy.removeRepositories(spec.attachments);
        const place = folderPlace(repo, copy.files, copy.index);
        await stageAll(place, unwantedIn(spec));
        return writeIndexTree(place);
      },
      async release() {
        if (!reusable || (await fittingSpares()).length >= MAX_SPARES) return;
        await mkdir(spares, { recursive: true });
        await rename(folder, join(spares, `${randomId()}-${(await conversionsOf(repo)).id}`));
      },
    };
  };

  return {
    async fork(spec) {
      const folder = join(spec.folder, 'copy');
      const copy = new Copy(folder);
      const reused = await takeSpare(await fittingSpares(), folder);
      await mkdir(copy.files, { recursive: true });
      await refresh(repo, copy, spec).catch(async (error: unknown) => {
        // Confined code can leave a spare in a state that cannot be mended. A new copy always can be made.
        if (!reused) throw error;
        await removeFolder(folder);
        await mkdir(copy.files, { recursive: true });
        await refresh(repo, copy, spec);
      });
      return describe(spec);
    },
    reopen: (spec) =>
      Promise.resolve(existsSync(new Copy(join(spec.folder, 'copy')).record) ? describe(spec) : undefined),
  };
}

/** A rename has one winner, so no two forks get the same spare. */
async function takeSpare(spares: readonly string[], folder: string): Promise<boolean> {
  for (const spare of spares) {
    if (await ifPresent(rename(spare, folder).then(() => true))) return true;
  }
  return false;
}

/** False where access had to be regained, which changes every file's time. */
async function isReadable(copy: Copy, spec: ForkSpec): Promise<boolean> {
  try {
    copy.contents(spec.attachments);
    return true;
  } catch {
    await regainAccess(copy.files);
    return false;
  }
}

async function refresh(repo: Repository, copy: Copy, spec: ForkSpec): Promise<void> {
  const cleanNs = changedNs(copy.record) ?? 0n;
  const before = await copy.attached();
  const kept = spec.attachments.filter(
    ({ path, source, isMounted }) => isMounted && before.some((e) => e.path === path && e.source === source),
  );
  // Git compares times by the second, and would miss a quick edit that keeps the size.
  for (const { path, entry } of copy.changed(kept)) if (!entry.isDirectory()) rmSync(join(copy.files, path));
  await copy.removeRepositories(kept);
  if (!kept.some(({ path }) => path === '.git')) await removeFolder(join(copy.files, '.git'));
  await resetFolder(
    folderPlace(repo, copy.files, copy.index),
    spec.tree,
    kept.map(({ path }) => ignorePatternFor(path)),
  );

  for (const attachment of spec.attachments) {
    const { path, source, isMounted } = attachment;
    if (spec.after && !isMounted) await mirrorInto(copy.files, path, join(spec.after.writtenRoot, path));
    else await mirrorInto(copy.files, path, source, kept.includes(attachment) ? cleanNs : 0n);
  }
  if (spec.after) {
    for (const path of await spec.after.written())
      await mirrorInto(copy.files, path, join(spec.after.writtenRoot, path), 0n);
  }
  await copy.markClean(spec.attachments);
}
