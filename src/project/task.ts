import { dirname, resolve } from 'node:path';
import { digest } from '../base/digest.ts';
import { MIB, decodeText, readUserFile } from '../base/files.ts';
import { parsedOnce } from './parsed.ts';
import type { TaskOverrides } from './policy.ts';

export interface TaskFile extends TaskOverrides {
  readonly statement: string;
  readonly task_id?: string;
  readonly f2p_visible?: readonly string[];
  readonly f2p_hidden?: readonly string[];
  readonly hidden_dir?: string;
  readonly may_change_tests?: readonly string[];
  readonly proof?: 'required' | 'none';
  readonly is_canary?: boolean;
  readonly improves?: string;
  readonly silencing?: 'review' | 'refused';
}

/** Work on the base that a task builds on, and does not answer for. */
interface EarlierWork {
  readonly tree: string;
  /** The targets that it passes. To fail one again is a regression. */
  readonly targets: readonly string[];
  readonly parts: readonly Part[];
}

/** A change between two trees, and the limits that it was made under. */
export interface Part {
  readonly from: string;
  readonly to: string;
  /** Empty allows every path. */
  readonly allowedPaths: readonly string[];
  readonly maxChangedLines: number;
}

/** Where a task stands in larger work. No file can say this. */
interface Placement {
  readonly earlier?: EarlierWork | undefined;
  /** What the candidate was put together from. Each part is held to its own scope and size, and the whole to none. */
  readonly parts?: readonly Part[] | undefined;
}

/** What is wanted, and what proves it. Tests are named as `FILE` or `FILE::NAME`. */
export interface Task extends Placement {
  readonly id: string;
  readonly statement: string;
  readonly visibleTargets: readonly string[];
  readonly hiddenTargets: readonly string[];
  /** A folder that is laid over the tree for grading only. A relative one starts at the task's file. */
  readonly hiddenDir: string | undefined;
  readonly mayChangeTests: readonly string[];
  readonly proof: 'required' | 'none';
  readonly isCanary: boolean;
  /** A metric that must be better than on the base. */
  readonly improves?: string | undefined;
  /** Whether making a check see less is `regressed`, where it would be `review`. */
  readonly refusesSilencing?: boolean;
  readonly overrides: TaskOverrides;
  /** The absolute path that the task was read from. */
  readonly file: string | undefined;
}

export function defineTask(given: TaskFile, file?: string): Task {
  const { checks, budget, max_changed_lines, protected_paths, allowed_paths } = given;
  return {
    id: given.task_id ?? digest(given.statement).slice(0, 12),
    statement: given.statement,
    visibleTargets: given.f2p_visible ?? [],
    hiddenTargets: given.f2p_hidden ?? [],
    hiddenDir: given.hidden_dir,
    mayChangeTests: given.may_change_tests ?? [],
    proof: given.proof ?? (given.improves === undefined ? 'required' : 'none'),
    isCanary: given.is_canary ?? false,
    improves: given.improves,
    refusesSilencing: given.silencing ? given.silencing === 'refused' : given.improves !== undefined,
    overrides: { checks, budget, max_changed_lines, protected_paths, allowed_paths },
    file,
  };
}

/** The task for further work on a candidate that was put together from parts. The whole gets what they had between them. */
export function withoutParts({ parts, ...task }: Task): Task {
  if (!parts) return task;
  const scopes = parts.map(({ allowedPaths }) => allowedPaths);
  const allowed_paths = scopes.some(({ length }) => length === 0) ? [] : [...new Set(scopes.flat())];
  const max_changed_lines = parts.reduce((sum, { maxChangedLines }) => sum + maxChangedLines, 0);
  return { ...task, overrides: { ...task.overrides, allowed_paths, max_changed_lines } };
}

/** Where a task's `hidden_dir` may be: people write it from the task's folder or from the repository's top. */
export function hiddenDirChoices({ hiddenDir, file }: Task, checkout: string): string[] {
  if (hiddenDir === undefined) return [];
  return [...new Set([file ? dirname(file) : checkout, checkout].map((start) => resolve(start, hiddenDir)))];
}

/** The path of a task file, the same keys as an object, or a task that is already defined. */
export type TaskSource = string | TaskFile | Task;

/** With a `stateDir`, a text that was parsed before needs no parser. */
export async function taskFrom(source: TaskSource, stateDir?: string): Promise<Task> {
  if (typeof source === 'object' && 'visibleTargets' in source) return source;
  const file = typeof source === 'string' ? source : undefined;
  const text = file === undefined ? JSON.stringify(source) : decodeText(await readUserFile(file, MIB));
  const parse = async (): Promise<TaskFile> => (await import('./schemas.ts')).parseTaskFile(text, file ?? 'the task');
  return defineTask(await (stateDir ? parsedOnce(stateDir, ['task', text], parse) : parse()), file && resolve(file));
}
