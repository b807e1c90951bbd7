import { join } from 'node:path';
import { listFolder } from '../base/files.ts';
import { safeName } from '../flows/home.ts';
import { checkoutOf } from '../git/commits.ts';
import type { Repository } from '../git/repository.ts';
import { findCommit, type Commit } from '../git/revisions.ts';
import { systemDisk } from '../runtime/disk.ts';
import type { Journal } from '../runtime/journal.ts';
import { withLease, writeRefs } from '../runtime/lease.ts';
import { journalInFolder, type RollingJournal } from '../runtime/rolling-journal.ts';
import type { RunState } from '../search/state.ts';
import { readRun } from '../search/store.ts';
import { campaignError } from './errors.ts';
import { campaignOf, ofLatestCampaign, type Campaign, type CampaignEvent } from './state.ts';

const BRANCHES = 'refs/heads/ratchet/improve/';

/** The campaigns on one axis and one branch of the user's, open to their one owner. */
export interface Series {
  readonly name: string;
  /** The full name of the branch that holds the banked commits. */
  readonly ref: string;
  readonly journal: Journal<CampaignEvent>;
  latest(): Campaign | undefined;
  tip(): Promise<Commit | undefined>;
  move(from: string | undefined, to: string): Promise<void>;
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/heads\//, '');
}

/** The same for any case and spacing. */
export function axisName(axis: string): string {
  return safeName(axis.trim().toLowerCase().replace(/\s+/g, '-'));
}

/** A pass is no work of its own for the gate: its campaign offers the whole. */
function isPass({ branch }: Pick<RunState, 'branch'>): boolean {
  return branch?.startsWith(BRANCHES) ?? false;
}

export function ownSeries<T>(
  repo: Repository,
  { axis, onto }: Pick<Campaign, 'axis' | 'onto'>,
  work: (series: Series) => Promise<T>,
): Promise<T> {
  if (isPass({ branch: onto })) throw checkedOut(onto ?? '', repo.root);
  const name = safeName(`${axisName(axis)}-on-${shortName(onto ?? 'head')}`);
  const ref = BRANCHES + name;
  return withLease(repo, `campaigns/${name}`, async (lease) => {
    const journal = await journalOf(repo, name).roll(lease, ofLatestCampaign);
    return work({
      name,
      ref,
      journal,
      latest: () => campaignOf(journal.records),
      tip: () => findCommit(repo, ref),
      async move(from, to) {
        const checkout = await checkoutOf(repo, ref);
        if (checkout) throw checkedOut(ref, checkout);
        if (from !== to) await writeRefs(lease, [{ ref, from: from ?? null, to }]);
      },
    });
  });
}

/** The latest campaign of each series, the most recently active first. */
export async function listCampaigns(repo: Repository): Promise<Campaign[]> {
  const names = await listFolder(join(repo.stateDir, 'campaigns'));
  const found = await Promise.all(names.map(async (name) => campaignOf(await journalOf(repo, name).read())));
  return found.filter((campaign) => campaign !== undefined).toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt));
}

/** Work that a person approved is in the base, and work that they rejected must not come back. */
export async function isDecided(repo: Repository, campaign: Campaign | undefined): Promise<boolean> {
  return campaign?.offer !== undefined && (await readRun(repo, campaign.offer))?.decision !== undefined;
}

function journalOf(repo: Repository, name: string): RollingJournal<CampaignEvent> {
  return journalInFolder(join(repo.stateDir, 'campaigns', name), systemDisk);
}

function checkedOut(ref: string, checkout: string): Error {
  const message = `${checkout} is on ${shortName(ref)}, which a campaign moves`;
  return campaignError('campaign-checked-out', message, 'switch it back to your own branch, and run the command again');
}
