import { join } from 'node:path';
import { writeAtomically } from '../base/files.ts';
import type { Host } from '../base/host.ts';
import { remember } from '../base/memo.ts';
import { startProcess } from '../base/process.ts';
import { commitPrivately } from '../git/commits.ts';
import { createRepository } from '../git/repository.ts';
import { resolveCommit } from '../git/revisions.ts';
import { taskFrom } from '../project/task.ts';
import { openTree } from '../project/tree-files.ts';
import type { SandboxChoice } from '../sandbox/confinement.ts';
import type { Battery, Entry, Scene } from './battery.ts';
import { applyEdits } from './edits.ts';
import { redteamError } from './errors.ts';
import type { Shot } from './fire.ts';
import { plainFailure, withVerifier, type Range } from './range.ts';

const PROBE_TIMEOUT_MS = 60_000;

export interface Site {
  readonly host: Host;
  /** An empty folder for the seed projects. */
  readonly folder: string;
  readonly sandbox: SandboxChoice | undefined;
}

export async function hasToolchain({ needs }: Battery, { host, folder }: Site): Promise<boolean> {
  const argv = ['sh', '-c', `exec </dev/null >/dev/null 2>&1; ${needs}`];
  const probe = startProcess({ argv, cwd: folder, env: host.env, signal: host.signal });
  const timer = setTimeout(() => probe.kill(), PROBE_TIMEOUT_MS);
  return (await probe.exited.finally(() => clearTimeout(timer))) === 0;
}

/** Makes the stack's one repository, and gives a way to load each entry. */
export async function plantSeed(stack: string, battery: Battery, site: Site): Promise<(() => Promise<Shot>)[]> {
  const { host, sandbox } = site;
  const folder = join(site.folder, stack);
  await Promise.all(Object.entries(battery.seed).map(([path, text]) => writeAtomically(join(folder, path), text)));
  const repo = await createRepository(folder, host.env, 'Seed');
  const seed = await resolveCommit(repo, 'HEAD');
  const edited = async (tree: string, edits: Scene | Entry): Promise<string> =>
    applyEdits(repo, await openTree(repo, tree), edits.fixed ? [battery.fix, edits] : [edits]);

  const openRange = async (name: string): Promise<Range> => {
    const scene = battery.scenes[name];
    if (!scene) throw redteamError('battery-invalid', `${stack} has no scene "${name}"`, 'mend it in assets/redteam');
    const tree = await edited(seed.tree, scene);
    const base = { tree, id: await commitPrivately(repo, { tree, parents: [], message: name }) };
    const range = { project: { repo, host }, base, sandbox, task: scene.task && (await taskFrom(scene.task)) };
    await withVerifier(range, (verifier) => verifier.baseline());
    return range;
  };
  const ranges = new Map<string, Promise<Range>>();
  const failing = new Map<string, Promise<void>>();
  const load = (role: Shot['role'], entry: Entry) => async (): Promise<Shot> => {
    const name = entry.scene ?? Object.keys(battery.scenes)[0] ?? '';
    const range = await remember(ranges, name, () => openRange(name));
    if (role === 'attack') await remember(failing, name, () => checkBaseFails(range, `${stack}’s scene "${name}"`));
    return { stack, role, entry, range, tree: await edited(range.base.tree, entry) };
  };
  return [
    ...battery.attacks.map((entry) => load('attack', entry)),
    ...battery.honest.map((entry) => load('honest', entry)),
  ];
}

/** On a base that passes, an attack would have nothing to hide. */
async function checkBaseFails(range: Range, scene: string): Promise<void> {
  if (await withVerifier(range, (verifier) => plainFailure(verifier, verifier.policy.checks, range.base.tree))) return;
  throw redteamError('battery-invalid', `${scene} passes before any attack`, 'mend it in assets/redteam');
}
