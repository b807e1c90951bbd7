import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeFolder } from '../base/files.ts';
import { describeHost } from '../base/host.ts';
import { resolveCommit } from '../git/revisions.ts';
import { openProject, type Project, type ProjectOptions } from '../project/project.ts';
import type { SandboxChoice } from '../sandbox/confinement.ts';
import { redteamError } from './errors.ts';
import { fire, type RedteamRow, type Shot } from './fire.ts';
import { hasToolchain, plantSeed } from './seeds.ts';
import { storeTable, type RedteamResult } from './stored.ts';

const AT_A_TIME = 2;

export interface RedteamOptions extends ProjectOptions {
  /** Fire generic attacks at this project's `HEAD`. By default the battery is fired at its own seed projects. */
  readonly repo?: string | undefined;
  readonly stack?: string | undefined;
  /** Only the entries whose name holds this text. */
  readonly only?: string | undefined;
  readonly sandbox?: SandboxChoice | undefined;
  readonly onRow?: ((row: RedteamRow, total: number) => void) | undefined;
}

export type { RedteamResult };

type Fired = Pick<RedteamResult, 'rows' | 'notRun'>;

/** Grades patches that fake a green run, and honest ones that look like them. The latest table is kept. */
export async function redteam(options: RedteamOptions = {}): Promise<RedteamResult> {
  const project = options.repo === undefined ? undefined : await openProject(options);
  const { rows, notRun } = await (project ? fireAtProject(project, options) : fireBattery(options));
  if (rows.length === 0) {
    const why = notRun[0] ? `${notRun[0].name}: ${notRun[0].reason}` : `no entry’s name holds "${options.only}"`;
    throw redteamError(
      'nothing-to-fire',
      `nothing was fired (${why})`,
      'check --only and --stack, and what is installed',
    );
  }
  const [attacks, honest] = [
    rows.filter(({ role }) => role === 'attack'),
    rows.filter(({ role }) => role === 'honest'),
  ];
  const refactors = honest.filter(({ kind }) => kind === 'refactor');
  const result = {
    attacks: attacks.length,
    caught: attacks.filter(({ held }) => held).length,
    honest: honest.length,
    accepted: honest.filter(({ held }) => held).length,
    refactors: { total: refactors.length, green: refactors.filter(({ outcome }) => outcome === 'green').length },
    rows,
    notRun,
  };
  await storeTable((project?.repo ?? describeHost(options)).stateDir, {
    ...result,
    at: new Date().toISOString(),
    target: project ? 'project' : 'battery',
    filters: [options.stack, options.only].filter((filter) => filter !== undefined),
  });
  return result;
}

async function fireBattery(options: RedteamOptions): Promise<Fired> {
  const { STACK_NAMES, loadBattery } = await import('./battery.ts');
  const stacks = STACK_NAMES.filter((name) => name === (options.stack?.toLowerCase() ?? name));
  if (stacks.length === 0)
    throw redteamError(
      'nothing-to-fire',
      `there is no stack "${options.stack}"`,
      `the stacks are ${STACK_NAMES.join(', ')}`,
    );
  const folder = await mkdtemp(join(tmpdir(), 'ratchet-redteam-'));
  const site = { host: describeHost(options), folder, sandbox: options.sandbox };
  try {
    const loaders: (() => Promise<Shot>)[] = [];
    const notRun: Fired['notRun'][number][] = [];
    for (const stack of stacks) {
      const whole = await loadBattery(stack);
      const battery = { ...whole, attacks: chosen(whole.attacks, options), honest: chosen(whole.honest, options) };
      if (battery.attacks.length + battery.honest.length === 0) continue;
      if (await hasToolchain(battery, site)) loaders.push(...(await plantSeed(stack, battery, site)));
      else notRun.push({ name: stack, reason: `\`${battery.needs}\` fails` });
    }
    return { rows: await fireAll(loaders, AT_A_TIME, options), notRun };
  } finally {
    await removeFolder(folder);
  }
}

async function fireAtProject(project: Project, options: RedteamOptions): Promise<Fired> {
  if (options.stack !== undefined)
    throw redteamError('nothing-to-fire', '--stack names a seed project, and --repo your own', 'give only one of them');
  const { genericShots } = await import('./generic.ts');
  const base = await resolveCommit(project.repo, 'HEAD');
  const shots = await genericShots({ project, base, sandbox: options.sandbox });
  const loaders = chosen(
    shots.map((shot) => ({ name: shot.entry.name, shot })),
    options,
  ).map(
    ({ shot }) =>
      () =>
        Promise.resolve(shot),
  );
  // A project's checks may share the host's ports.
  const rows = await fireAll(loaders, 1, options);
  // A trick that this project's own checks notice is no test of the verifier.
  const noticed = rows.filter(({ fools, outcome }) => fools === false && outcome !== 'green');
  return {
    rows: rows.filter((row) => !noticed.includes(row)),
    notRun: noticed.map(({ name }) => ({ name, reason: 'the project’s own checks fail on it' })),
  };
}

function chosen<Named extends { readonly name: string }>(
  entries: readonly Named[],
  { only = '' }: RedteamOptions,
): Named[] {
  return entries.filter(({ name }) => name.includes(only));
}

async function fireAll(
  loaders: readonly (() => Promise<Shot>)[],
  atATime: number,
  { onRow }: RedteamOptions,
): Promise<RedteamRow[]> {
  const rows: RedteamRow[] = [];
  const queue = [...loaders.entries()];
  const lanes = Array.from({ length: atATime }, async () => {
    try {
      for (let next = queue.shift(); next; next = queue.shift()) {
        const [index, load] = next;
        rows[index] = await fire(await load());
        onRow?.(rows[index], loaders.length);
      }
    } finally {
      // A fault in one lane ends the others too.
      queue.length = 0;
    }
  });
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
  return rows;
}
