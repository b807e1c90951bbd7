import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { shellWord } from '../../base/text.ts';
import { reviseFile, type Installed } from '../../delivery/checkout-files.ts';
import { ratchetJob, renderWorkflow, workflowPath } from '../../delivery/workflows/render.ts';
import type { Flow, FlowStep } from '../../flows/flow.ts';
import { loadFlow } from '../../flows/load.ts';
import { loadPolicy, type Policy } from '../../project/policy.ts';
import type { ProjectOptions } from '../../project/project.ts';
import type { ScheduleEntry } from '../../project/sections/schedule.ts';
import { openTree } from '../../project/tree-files.ts';
import { safeName } from '../../runtime/home.ts';
import { campaignError } from '../errors.ts';
import { cronLine, writeCrontab } from './cron.ts';
import { noEntries, openSchedule, type Schedule } from './entries.ts';

const ABOUT = 'Written by `ratchet schedule install actions`. Change ratchet.yaml, and run that again.';
const MAX_JOB_MINUTES = 360;

export interface InstallScheduleOptions extends ProjectOptions {
  readonly timer: 'cron' | 'actions';
  /** Without it, nothing is changed. */
  readonly write?: boolean | undefined;
  /** Has cron keep its leases and records on the remote, as Actions always does. */
  readonly shared?: boolean | undefined;
}

export interface InstalledSchedule extends Omit<Installed, 'action'> {
  readonly text: string;
  readonly action: Installed['action'] | 'printed';
}

/** Gives what makes a timer call `ratchet schedule run`, and with `write` puts it in place. */
export async function installSchedule(options: InstallScheduleOptions): Promise<InstalledSchedule> {
  const { project, settings, entries } = await openSchedule(options);
  if (entries.length === 0) throw noEntries();
  if (options.timer === 'cron') {
    const text = cronLine(project, options.shared ?? false);
    return { file: 'crontab', text, action: options.write ? await writeCrontab(project, text) : 'printed' };
  }
  for (const [name, entry] of entries) await refuseUnfit(name, entry, project.repo.root);
  // Gitea reads GitHub's folder too, unless it finds its own.
  const isGitea = settings.forge?.kind === 'gitea' || existsSync(join(project.repo.root, '.gitea/workflows'));
  const file = workflowPath(isGitea ? 'gitea' : 'github', 'ratchet-schedule');
  const text = workflowOf(entries, await loadPolicy(await openTree(project.repo, 'HEAD'), project.repo.root));
  if (!options.write) return { file, text, action: 'printed' };
  const keep = { keep: 'Ratchet did not write it; move it away, and run the command again' };
  const revise = (before = ABOUT): string | typeof keep => (before.includes(ABOUT) ? text : keep);
  return { text, ...(await reviseFile(project.repo.root, file, revise)) };
}

/** A job for each entry, which the times that started the workflow select. */
function workflowOf(entries: Schedule['entries'], policy: Policy): string {
  const jobs = entries.map(([name, { cron }]) => {
    // The runner's own delay is no reason to miss a tick, so this asks for the tick and not for what is due.
    const run = `ratchet schedule run --shared --tick -- ${shellWord(name)}`;
    const job = ratchetJob({ run, minutes: MAX_JOB_MINUTES, agentOf: policy });
    return [`run-${safeName(name)}`, { if: `github.event.schedule == '${cron}'`, ...job }] as const;
  });
  const crons = [...new Set(entries.map(([, { cron }]) => cron))];
  const on = { schedule: crons.map((cron) => ({ cron })) };
  return renderWorkflow({ name: 'Ratchet schedule', about: ABOUT, on, jobs: Object.fromEntries(jobs) });
}

async function refuseUnfit(name: string, entry: ScheduleEntry, root: string): Promise<void> {
  const { cron, timezone, improve, pull_request, flow } = entry;
  const refuse = (why: string, hint: string): never => {
    throw campaignError('cannot-install', `the entry ${name} cannot run on Actions: ${why}`, hint);
  };
  if (timezone && !/^(Etc\/)?UTC$/i.test(timezone))
    refuse('its times are not in UTC', 'take out timezone, and give the times in UTC');
  if (/[^\d*,/ -]/.test(cron.replace(/[a-z]{3}/gi, '')))
    refuse(`"${cron}" is no plain cron pattern`, 'use only numbers, names, *, commas, ranges and steps');
  if (improve !== undefined && !pull_request)
    refuse('what it banks would be lost with the runner', 'give it pull_request: true');
  if (flow !== undefined && needsSharing(await loadFlow(resolve(root, flow), root)))
    refuse('each runner would forget what the flow has done, and do it again', `add shared: true to ${flow}`);
}

function needsSharing({ shared, sources, steps }: Flow): boolean {
  const lasts = ({ action }: FlowStep): boolean =>
    action.kind === 'human' || (action.kind === 'command' && action.observe !== undefined);
  return !shared && (sources.size > 0 || steps.some(lasts));
}
