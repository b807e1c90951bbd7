import type { Repository } from '../git/repository.ts';
import type { Check } from '../project/checks.ts';
import type { Policy } from '../project/policy.ts';
import type { Task } from '../project/task.ts';
import type { TreeFiles } from '../project/tree-files.ts';
import type { HeldOut } from './held-out/held-out.ts';
import type { Lab } from './lab/lab.ts';
import type { FileChange } from './patch/patch.ts';
import type { Sides } from './patch/sides.ts';
import type { KnownPaths } from './tests/identify.ts';
import type { Tester } from './tests/tester.ts';

/** All that the stages know of one candidate. Held-out tests are in none of its trees. */
export interface Examination {
  readonly repo: Repository;
  readonly policy: Policy;
  readonly task: Task | undefined;
  readonly base: TreeFiles;
  readonly heldOut: HeldOut;
  readonly lab: Lab;
  readonly patch: readonly FileChange[];
  readonly sides: Sides;
  /** The policy's checks whose `paths` this patch touches. */
  readonly checks: readonly Check[];
  readonly paths: KnownPaths;
  readonly tester: Tester;
  /** Makes the probes of this verdict unguessable. */
  readonly nonce: string;
  readonly withoutRules: boolean;
}

/** A file's text in the candidate. */
export async function ownText(
  { patch, base }: Pick<Examination, 'base' | 'patch'>,
  path: string,
): Promise<string | undefined> {
  const change = patch.find((file) => file.path === path);
  return change ? change.newText : base.text(path);
}

export function ownTexts(exam: Examination): Pick<TreeFiles, 'texts'> {
  return { texts: (paths) => Promise.all(paths.map((path) => ownText(exam, path))) };
}

/** A source file's text on the judged side, where its inline tests are the base's. */
export async function judgedText(exam: Examination, path: string): Promise<string | undefined> {
  return exam.patch.find((file) => file.path === path)?.inline?.judged ?? ownText(exam, path);
}
