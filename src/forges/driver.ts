import { clip } from '../base/text.ts';
import { takeTurns } from '../base/turns.ts';
import { forgeError } from './errors.ts';
import type { CodeHost, MergeRequest, MergeResult, NewPull, Pull, PullDetail, Status } from './ports.ts';

/** GitHub's limit, and the lowest. */
const MAX_DESCRIPTION_LENGTH = 140;

/** What an adapter writes: plain requests, from which `codeHostOver` makes the verbs that are harmless to repeat. */
export interface HostDriver extends Omit<CodeHost, 'ensurePull' | 'ensureStatus' | 'ensureMerged'> {
  /** The open pull requests of one of this repository's own branches, never from a cache. */
  openPulls(branch: string): Promise<Pull[]>;
  createPull(pull: NewPull): Promise<Pull>;
  postStatus(commit: string, status: Status): Promise<void>;
  /** Asks for a merge of exactly `pull.head`, and gives the host's reason where it declines. */
  merge(pull: PullDetail): Promise<string | undefined>;
}

export function codeHostOver(driver: HostDriver): CodeHost {
  const inTurn = takeTurns();
  return {
    ...driver,
    ensurePull: (pull) => inTurn(() => ensurePull(driver, pull)),
    ensureStatus: (commit, status) => inTurn(() => ensureStatus(driver, commit, status)),
    ensureMerged: (request) => inTurn(() => ensureMerged(driver, request)),
  };
}

async function ensurePull(driver: HostDriver, wanted: NewPull): Promise<Pull> {
  const list = async (): Promise<Pull[]> => (await driver.openPulls(wanted.branch)).toSorted((a, b) => a.id - b.id);
  let pulls = await list();
  if (pulls.length === 0) {
    try {
      const made = await driver.createPull(wanted);
      pulls = [...(await list()).filter(({ id }) => id < made.id), made];
    } catch (error) {
      // A racer was first, or only the reply was lost. The list tells, where the wording of a refusal cannot.
      pulls = await list();
      if (pulls.length === 0) throw error;
    }
  }
  // Gitea accepts all who race. Each of them keeps the oldest.
  const [oldest, ...later] = pulls as [Pull, ...Pull[]];
  for (const { id, author, base } of later) {
    if (base === oldest.base && author === (await driver.self())) await driver.editPull(id, { state: 'closed' });
  }
  return oldest;
}

async function ensureStatus(driver: HostDriver, commit: string, status: Status): Promise<void> {
  // GitHub refuses a description with a character beyond the first Unicode plane.
  const oneLine = status.description.replace(/[\s\u{10000}-\u{10FFFF}]+/gu, ' ').trim();
  const description = clip(oneLine, MAX_DESCRIPTION_LENGTH);
  const newest = (await driver.statuses(commit)).find(({ name }) => name === status.name);
  if (newest?.state === status.state && newest.description === description && newest.url === status.url) return;
  await driver.postStatus(commit, { ...status, description });
}

async function ensureMerged(driver: HostDriver, { id, head }: MergeRequest): Promise<MergeResult> {
  const read = async (): Promise<PullDetail> => (await driver.pull(id)) ?? missing(`pull request ${id}`);
  const before = await read();
  const settled = outcomeOf(before, head);
  if (settled) return settled;
  const reason = await driver.merge(before);
  return (
    outcomeOf(await read(), head) ?? { status: 'refused', reason: reason ?? 'the host has not finished the merge' }
  );
}

function outcomeOf(pull: PullDetail, head: string): MergeResult | undefined {
  if (pull.head !== head) return { status: 'head-moved', reason: `its head is ${pull.head.slice(0, 12)} now` };
  if (pull.state === 'merged') return { status: 'merged', commit: pull.mergeCommit ?? head };
  if (pull.state === 'closed') return { status: 'refused', reason: 'the pull request is closed' };
  if (pull.mergeability === 'conflicts') return { status: 'conflicts', reason: `it conflicts with ${pull.base}` };
  return undefined;
}

export function missing(what: string): never {
  throw forgeError('forge-not-found', `the forge has no ${what}`, 'see what there is with `ratchet status`');
}

/** Of a history of statuses, oldest first, the last of each name. */
export function newestOfEachName(history: readonly Status[]): Status[] {
  return [...new Map(history.map((status) => [status.name, status])).values()];
}
