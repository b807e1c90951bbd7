import type { Repository } from '../../git/repository.ts';
import { forkPoint, isAncestor } from '../../git/revisions.ts';
import { openProject } from '../../project/project.ts';
import { passes, type Verdict } from '../../verify/verdict.ts';
import { verify, type VerifyOptions } from '../../verify/verify.ts';

export interface HookOptions extends Omit<VerifyOptions, 'base' | 'head' | 'diff'> {
  /** What the hook got on standard input. */
  readonly input: string;
}

export interface PushResult {
  readonly allowed: boolean;
  readonly branches: readonly { readonly branch: string; readonly verdict: Verdict }[];
}

/** Whether the change itself is at fault, so that its author can mend it. */
export function isFailure({ outcome }: Verdict): boolean {
  return !passes(outcome) && outcome !== 'unknown';
}

/** Grades the commits that a push would publish. `input` is what git gives a pre-push hook. */
export async function pushHook({ input, ...options }: HookOptions): Promise<PushResult> {
  const { repo } = await openProject(options);
  const branches: { branch: string; verdict: Verdict }[] = [];
  for (const { head, branch, pushed } of branchesIn(input)) {
    const base = await baseOf(repo, head, pushed);
    if (base !== undefined) branches.push({ branch, verdict: await verify({ ...options, base, head }) });
  }
  return { allowed: !branches.some(({ verdict }) => isFailure(verdict)), branches };
}

/** The branches that a push writes, each with its new commit and the remote's. Tags and deletions need no verdict. */
export function branchesIn(input: string): { head: string; branch: string; pushed: string }[] {
  return [...input.matchAll(/ ([\da-f]+) refs\/heads\/([^ \n]+) ([\da-f]+)$/gm)]
    .map(([, head = '', branch = '', pushed = '']) => ({ head, branch, pushed }))
    .filter(({ head }) => !/^0+$/.test(head));
}

/** The default branch has no fork point, so there the base is what the remote has. */
async function baseOf(repo: Repository, head: string, pushed: string): Promise<string | undefined> {
  const fork = (await forkPoint(repo, head)).id;
  if (fork !== head) return fork;
  return (await isAncestor(repo, pushed, head)) ? pushed : undefined;
}
