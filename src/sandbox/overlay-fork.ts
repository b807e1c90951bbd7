import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from '../base/files.ts';
import { once } from '../base/memo.ts';
import type { Repository } from '../git/repository.ts';
import type { Overlay, Sandbox } from './confinement.ts';
import type { Attachment, Fork, ForkSpec, Forker } from './fork.ts';
import { anchorNear, writeLayer } from './layers.ts';
import { mirrorInto } from './mirror.ts';
import { snapshotUpper } from './overlay-snapshot.ts';
import { ensureAccess, walk } from './walk.ts';

/** Forks whose cost is the size of the change: the tree is read-only layers, and writes go to a layer on top. */
export function overlayForker(repo: Repository, sandbox: Sandbox, baseTree: string): Forker {
  const anchor = once(() => anchorNear(repo, baseTree));

  const overlayAt = (spec: ForkSpec, path: string, name: string, layers: readonly string[]): Overlay => {
    const at = join(repo.root, path);
    const earlier = spec.after?.mounts.find((mount): mount is Overlay => mount.kind === 'overlay' && mount.at === at);
    const [upper, work] = [join(spec.folder, name), join(spec.folder, `${name}.work`)];
    return { kind: 'overlay', at, upper, work, layers: earlier ? [...earlier.layers, earlier.upper] : layers };
  };

  const describe = async (spec: ForkSpec): Promise<Fork> => {
    const top = overlayAt(spec, '.', 'upper', [(await anchor()).folder, join(spec.folder, 'layer')]);
    const folders = spec.attachments.filter(({ isMounted }) => isMounted);
    const attached = folders.map(({ path, source }, index) => overlayAt(spec, path, `upper-${index}`, [source]));
    return {
      folder: spec.folder,
      path: repo.root,
      mounts: [top, ...attached],
      writtenRoot: top.upper,
      async written() {
        await ensureAccess(top.upper);
        return [...walk(top.upper, () => true)].filter(({ entry }) => !entry.isDirectory()).map(({ path }) => path);
      },
      snapshot: () => snapshotUpper(repo, sandbox, spec, top),
      release: () => Promise.resolve(),
    };
  };

  return {
    async fork(spec) {
      const fork = await describe(spec);
      const folders = fork.mounts.flatMap((mount) => (mount.kind === 'overlay' ? [mount.upper, mount.work] : []));
      await Promise.all(folders.map((folder) => mkdir(folder, { recursive: true })));
      if (!spec.after) {
        const layer = join(spec.folder, 'layer');
        await writeLayer(repo, await anchor(), spec.tree, layer);
        await copyFiles(spec.attachments, layer);
      }
      return fork;
    },
    async reopen(spec) {
      if (!existsSync(join(spec.folder, 'upper'))) return undefined;
      // The anchor may be another one by now, so the layer above it is written anew.
      const fork = await describe(spec);
      await removeLayer(spec.folder);
      await writeLayer(repo, await anchor(), spec.tree, join(spec.folder, 'layer'));
      return fork;
    },
  };
}

async function removeLayer(folder: string): Promise<void> {
  for (const name of ['layer', 'layer.index', 'layer.whiteout']) await removeFolder(join(folder, name));
}

async function copyFiles(attachments: readonly Attachment[], layer: string): Promise<void> {
  for (const { path, source, isMounted } of attachments) if (!isMounted) await mirrorInto(layer, path, source);
}
