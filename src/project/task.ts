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

/** What is wanted, and what proves it. Tests are named as `FILE` or `FILE::NAME`. */
export interface Task {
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

/** Where a task's `hidden_dir` may be: people write it from the task's folder or from the repository's top. */
export function hiddenDirChoices({ hiddenDir, file }: Task, checkout: string): string[] {
  if (hiddenDir === undefined) return [];
  return [...new Set([file ? dirname(file) : checkout, checkout].map((start) => resolve(start, hiddenDir)))];
}

/** The path of a task file, or the same keys as an object. */
export type TaskSource = string | TaskFile;

/** With a `stateDir`, a text that was parsed before needs no parser. */
export async function taskFrom(source: TaskSource, stateDir?: string): Promise<Task> {
  const file = typeof source === 'string' ? source : undefined;
  const text = file === undefined ? JSON.stringify(source) : decodeText(await readUserFile(file, MIB));
  const parse = async (): Promise<TaskFile> => (await import('./schemas.ts')).parseTaskFile(text, file ?? 'the task');
  return defineTask(await (stateDir ? parsedOnce(stateDir, ['task', text], parse) : parse()), file && resolve(file));
}
