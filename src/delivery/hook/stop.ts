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
  await writeAtomically(file, (await baseOf(repo, head.id, '')).id);
}

/** Decides whether an agent may end its turn. `input` is the JSON that Claude Code gives a stop hook. */
export async function stopHook({ input, ...options }: HookOptions): Promise<StopResult> {
  const event = parseEvent(input);
  const { repo, host } = await openProject({ ...options, repo: options.repo ?? event.cwd });
  // In a run, the loop does the grading.
  if (host.env['RATCHET_OUTBOX']) return { action: 'pass' };
  const file = fileOf(repo, event);
  const [settled = '', rounds = '0', lastTree] = (await ifPresent(readFile(file, 'utf8')))?.split(' ') ?? [];
  const head = (await resolveCommit(repo, 'HEAD')).id;
  const base = await baseOf(repo, head, settled);
  const isUntouched = (await snapshotCheckout(repo, LITTER)) === base.tree;
  const verdict = isUntouched ? undefined : await verify({ ...options, repo: repo.root, base: base.id });

  // An edit of memory/USER.md may well be the person's own, and no agent must be told to undo that.
  if (!verdict || !isFailure(verdict) || verdict.findings.some(({ rule }) => rule === 'user_memory_changed')) {
    await writeAtomically(file, head);
    return verdict && verdict.outcome !== 'green' ? { action: 'tell', verdict } : { action: 'pass' };
  }
  // A new turn earns new rounds only by changing something, so that a question about red work just gets its answer.
  const round = !event.stop_hook_active && lastTree !== verdict.tree ? 1 : Number(rounds) + 1;
  await writeAtomically(file, `${base.id} ${round} ${verdict.tree}`);
  return round <= MAX_HAND_BACKS ? { action: 'hand-back', verdict, round } : { action: 'tell', verdict };
}

function fileOf(repo: Repository, event: HookEvent): string {
  return join(repo.stateDir, 'stop-hook', `v1-${digest([repo.root, event.session_id]).slice(0, 16)}`);
}

/**
 * The default branch has no fork point. There work begins at what the session has `settled`, or at what has since come
 * from the remote. With nothing settled, it begins at what is pushed.
 */
async function baseOf(repo: Repository, head: string, settled: string): Promise<Commit> {
  const fork = await forkPoint(repo, head);
  if (fork.id !== head) return fork;
  const tracking = (await defaultBranchRefs(repo)).find((ref) => ref.startsWith('refs/remotes/'));
  const shared = async (other: string | undefined): Promise<string | undefined> =>
    other && (await findCommit(repo, other)) ? mergeBase(repo, head, other) : undefined;
  const seen = await shared(settled);
  // To push a commit is not to have it graded.
  const theirs = await shared(seen && tracking ? await lastFetched(repo, tracking) : tracking);
  const latest = theirs && (!seen || (await isAncestor(repo, seen, theirs))) ? theirs : seen;
  return latest ? resolveCommit(repo, latest) : fork;
}

function parseEvent(input: string): HookEvent {
  try {
    return hookEvent.parse(JSON.parse(input.trim() || '{}'));
  } catch (error) {
    const hint = 'let Claude Code call it: `ratchet init --hook` sets that up';
    throw hookError('hook-input', 'the input is not the JSON of a hook', hint, { cause: error });
  }
}
