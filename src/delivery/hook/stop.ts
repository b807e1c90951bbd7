import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { digest } from '../../base/digest.ts';
import { ifPresent, writeAtomically } from '../../base/files.ts';
import { snapshotCheckout } from '../../git/folders.ts';
import { lastFetched } from '../../git/logs.ts';
import type { Repository } from '../../git/repository.ts';
import {
  defaultBranchRefs,
  findCommit,
  forkPoint,
  isAncestor,
  mergeBase,
  resolveCommit,
  type Commit,
} from '../../git/revisions.ts';
import { openProject } from '../../project/project.ts';
import { LITTER } from '../../project/stacks/index.ts';
import { verify } from '../../verify/verify.ts';
import type { Verdict } from '../../verify/verdict.ts';
import { hookError } from './errors.ts';
import { isFailure, type HookOptions } from './push.ts';

export const MAX_HAND_BACKS = 3;

const hookEvent = z.object({
  session_id: z.string().default(''),
  /** False at the first stop after a person's message. */
  stop_hook_active: z.boolean().default(true),
  cwd: z.string().optional(),
});

type HookEvent = z.output<typeof hookEvent>;

export type StopResult =
  | { readonly action: 'pass' }
  /** `tell` lets the agent stop, and shows the person a verdict that is not green. */
  | { readonly action: 'tell'; readonly verdict: Verdict }
  | { readonly action: 'hand-back'; readonly verdict: Verdict; readonly round: number };

/** Notes where a session's work begins, so that its first stop grades what it has committed too. */
export async function startHook({ input, ...options }: HookOptions): Promise<void> {
  const event = parseEvent(input);
  const { repo, host } = await openProject({ ...options, repo: options.repo ?? event.cwd });
  const [file, head] = [fileOf(repo, event), await findCommit(repo, 'HEAD')];
  // A session starts again when it is resumed or compacted, with its work still to be graded.
  if (host.env['RATCHET_OUTBOX'] || !head || existsSync(file)) return;
  await writeAtomically(file, await defaultTip(repo, head.id));
}

/** Decides whether an agent may end its turn. `input` is the JSON that Claude Code gives a stop hook. */
export async function stopHook({ input, ...options }: HookOptions): Promise<StopResult> {
  const event = parseEvent(input);
  const { repo, host } = await openProject({ ...options, repo: options.repo ?? event.cwd });
  // In a run, the loop does the grading.
  if (host.env['RATCHET_OUTBOX']) return { action: 'pass' };
  const file = fileOf(repo, event);
  const [noted, rounds = '0', lastTree] = (await ifPresent(readFile(file, 'utf8')))?.split(' ') ?? [];
  const head = (await resolveCommit(repo, 'HEAD')).id;
  const settled = noted && (await findCommit(repo, noted)) ? noted : await defaultTip(repo, head);
  const fork = await forkPoint(repo, head);
  const base = fork.id === head ? await baseOnDefault(repo, head, settled) : fork;
  const isUntouched = (await snapshotCheckout(repo, LITTER)) === base.tree;
  const verdict = isUntouched ? undefined : await verify({ ...options, repo: repo.root, base: base.id });

  // An edit of memory/USER.md may well be the person's own, and no agent must be told to undo that.
  if (!verdict || !isFailure(verdict) || verdict.findings.some(({ rule }) => rule === 'user_memory_changed')) {
    // A visit to another branch or an older commit must not make the session answer for what lies between.
    const hasAdvanced = fork.id === head && !(await isAncestor(repo, head, settled));
    await writeAtomically(file, hasAdvanced ? head : settled);
    return verdict && verdict.outcome !== 'green' ? { action: 'tell', verdict } : { action: 'pass' };
  }
  // A new turn earns new rounds only by changing something, so that a question about red work just gets its answer.
  const round = !event.stop_hook_active && lastTree !== verdict.tree ? 1 : Number(rounds) + 1;
  await writeAtomically(file, `${settled} ${round} ${verdict.tree}`);
  return round <= MAX_HAND_BACKS ? { action: 'hand-back', verdict, round } : { action: 'tell', verdict };
}

function fileOf(repo: Repository, event: HookEvent): string {
  return join(repo.stateDir, 'stop-hook', `v1-${digest([repo.root, event.session_id]).slice(0, 16)}`);
}

/** Where the default branch stands. What is not yet pushed is still to be graded. */
async function defaultTip(repo: Repository, head: string): Promise<string> {
  return (await resolveCommit(repo, (await defaultBranchRefs(repo)).at(-1) ?? head)).id;
}

/** The default branch has no fork point. There work begins at what is `settled`, or has since come from the remote. */
async function baseOnDefault(repo: Repository, head: string, settled: string): Promise<Commit> {
  const tracking = (await defaultBranchRefs(repo)).find((ref) => ref.startsWith('refs/remotes/'));
  // To push a commit is not to have it graded.
  const fetched = tracking && (await lastFetched(repo, tracking));
  const [seen, theirs] = await Promise.all([mergeBase(repo, head, settled), fetched && mergeBase(repo, head, fetched)]);
  const latest = theirs && (!seen || (await isAncestor(repo, seen, theirs))) ? theirs : seen;
  return resolveCommit(repo, latest ?? head);
}

function parseEvent(input: string): HookEvent {
  try {
    return hookEvent.parse(JSON.parse(input.trim() || '{}'));
  } catch (error) {
    const hint = 'let Claude Code call it: `ratchet init --hook` sets that up';
    throw hookError('hook-input', 'the input is not the JSON of a hook', hint, { cause: error });
  }
}
