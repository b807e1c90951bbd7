import { RatchetError } from '../../base/errors.ts';
import { likelyMeant } from '../../base/text.ts';
import { commitsChanging } from '../../git/logs.ts';
import { resolveCommit } from '../../git/revisions.ts';
import { POLICY_FILE, settingsAt, type PolicyFile } from '../../project/policy.ts';
import { openProject, type Project, type ProjectOptions } from '../../project/project.ts';
import { parsePolicyFile } from '../../project/schemas.ts';
import type { ScheduleEntry } from '../../project/sections/schedule.ts';
import { openTree } from '../../project/tree-files.ts';
import { campaignError } from '../errors.ts';

const MAX_POLICY_VERSIONS = 20;

export interface ScheduleOptions extends ProjectOptions {
  /** One entry. By default, all. */
  readonly name?: string | undefined;
  /** Keeps leases and records on the forge's remote, for machines that share the schedule or keep nothing. */
  readonly shared?: boolean | undefined;
}

export interface Schedule {
  readonly project: Project;
  readonly settings: PolicyFile;
  readonly entries: readonly (readonly [name: string, entry: ScheduleEntry])[];
}

/** The entries of the committed policy, or only the one that is named. */
export async function openSchedule(options: ScheduleOptions): Promise<Schedule> {
  const project = await openProject(options);
  const settings = await settingsAt(project.repo, (await resolveCommit(project.repo, 'HEAD')).tree);
  // Machines that share a schedule must agree on its ticks.
  const usualZone = options.shared ? 'UTC' : undefined;
  const all = Object.entries(settings.schedule ?? {}).map(
    ([name, entry]) => [name, { ...entry, timezone: entry.timezone ?? usualZone }] as const,
  );
  const entries = all.filter(([name]) => options.name === undefined || name === options.name);
  if (entries.length > 0 || options.name === undefined) return { project, settings, entries };
  if (all.length === 0) throw noEntries();
  const names = all.map(([name]) => name);
  const meant = likelyMeant(options.name, names);
  const hint = meant ? `did you mean ${meant}?` : `the entries are ${names.join(', ')}`;
  throw campaignError('unknown-entry', `the schedule has no entry "${options.name}"`, hint);
}

/** When each entry was committed with the times that it has now. */
export async function timedSinceMs({ project: { repo }, settings, entries }: Schedule): Promise<Map<string, number>> {
  let unchanged = entries.map(([name]) => name);
  const sinceMs = new Map<string, number>();
  for (const { id, timeMs } of await commitsChanging(repo, POLICY_FILE, MAX_POLICY_VERSIONS)) {
    if (unchanged.length === 0) break;
    const earlier = scheduleIn(await (await openTree(repo, id, [POLICY_FILE])).text(POLICY_FILE));
    unchanged = unchanged.filter((name) => {
      const [then, now] = [earlier?.[name], settings.schedule?.[name]];
      return then?.cron === now?.cron && then?.timezone === now?.timezone;
    });
    for (const name of unchanged) sinceMs.set(name, timeMs);
  }
  return sinceMs;
}

function scheduleIn(policyText: string | undefined): PolicyFile['schedule'] {
  try {
    return parsePolicyFile(policyText ?? '', POLICY_FILE).schedule;
  } catch (error) {
    // Nothing could run under a policy that does not load.
    if (error instanceof RatchetError) return undefined;
    throw error;
  }
}

export function noEntries(): Error {
  const hint = 'commit one: schedule: { nightly: { cron: "0 3 * * *", improve: lint warnings } }';
  return campaignError('unknown-entry', `${POLICY_FILE} has no schedule`, hint);
}

/** The job, as the command that does the same by hand. */
export function describeJob({ improve, metric, flow, work }: ScheduleEntry): string {
  if (improve !== undefined) return `improve ${JSON.stringify(improve)}${metric ? ` --metric ${metric}` : ''}`;
  return flow === undefined ? `work --${work}` : `flow run ${flow}`;
}
