import type { TaskFile } from '../../project/task.ts';

export const PLAN_FOLDER = 'plan';
export const DONE_FOLDER = 'plan/done';
export const LEVELS = ['high', 'medium', 'low'] as const;

export type Level = (typeof LEVELS)[number];

export interface Plan {
  /** The file's name without `.md`, such as `0007-export`: the plan's identity. It may hold spaces and accents. */
  readonly name: string;
  readonly file: string;
  readonly title: string;
  readonly priority: Level;
  /** The full names of other plans. */
  readonly blockedBy: readonly string[];
  readonly labels: readonly string[];
  readonly locks: readonly string[];
  readonly risk: Level | undefined;
  readonly estimatedLines: number | undefined;
  /** The Markdown below the front matter, criteria included. */
  readonly body: string;
  /** Each on one line, without its box. A plan without any is a draft. */
  readonly criteria: readonly string[];
  readonly isDraft: boolean;
  /** Whether it lies in `plan/done/`. */
  readonly isDone: boolean;
  readonly taskKeys: Partial<TaskFile>;
}

/** The name of the plan at this path, or undefined where the path holds no plan. */
export function planNameOf(path: string): string | undefined {
  const name = /^plan\/(?:done\/)?([^/.][^/]*)\.[mM][dD]$/.exec(path)?.[1];
  return name?.toLowerCase() === 'readme' ? undefined : name?.normalize();
}

export function numberOf(name: string): number | undefined {
  const digits = /^\d+(?=$|[-_. ])/.exec(name)?.[0];
  return digits === undefined ? undefined : Number(digits);
}

export function taskOf({ name, title, body, taskKeys }: Plan): TaskFile {
  const statement = [title, taskKeys.statement, body].filter(Boolean).join('\n\n');
  return { task_id: name, ...taskKeys, statement };
}
