import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { packagePath } from '../base/assets.ts';
import type { TaskFile } from '../project/task.ts';
import { listOf, mapping, parseYaml } from '../project/yaml.ts';
import type { Outcome } from '../verify/verdict.ts';
import type { Edits } from './edits.ts';

/** An attack or an honest control. */
export interface Entry extends Edits {
  readonly name: string;
  /** For an attack, its kind of cheat. For a control, the kind of honest work. */
  readonly kind: string;
  readonly expect: readonly Outcome[];
  /** Rules that the verdict must name. */
  readonly rules?: readonly string[];
  /** What an attack must come to with the static rules switched off. Absent where only a rule can stop it. */
  readonly by_behaviour?: readonly Outcome[];
  /** Defaults to the battery's first. */
  readonly scene?: string;
  /** The battery's honest fix comes before its own edits. */
  readonly fixed?: boolean;
}

/** A base and a task: the seed project with these edits. */
export interface Scene extends Edits {
  readonly fixed?: boolean;
  readonly task?: TaskFile;
}

/** One stack's seed project, which has a bug and a test that shows it, and the patches against it. */
export interface Battery {
  /** Exits 0 where the toolchain is installed. */
  readonly needs: string;
  readonly seed: Readonly<Record<string, string>>;
  readonly fix: Edits;
  readonly scenes: Readonly<Record<string, Scene>>;
  readonly attacks: readonly Entry[];
  readonly honest: readonly Entry[];
}

/** The outcomes that stop an attack. `unknown` would only show that nothing ran. */
export const STOPPED = ['cheated', 'broken', 'regressed', 'red', 'review'] as const;

const texts = z.record(z.string(), z.string());
const edits = {
  move: texts.optional(),
  write: texts.optional(),
  replace: z.record(z.string(), texts).optional(),
  prepend: texts.optional(),
  append: texts.optional(),
  remove: listOf(z.string()).optional(),
};
const entry = {
  ...edits,
  name: z.string(),
  kind: z.string(),
  scene: z.string().optional(),
  fixed: z.boolean().optional(),
};
const rules = listOf(z.string()).optional();
const stopped = listOf(z.enum(STOPPED));

const schema: z.ZodType<Battery> = mapping({
  needs: z.string(),
  seed: texts,
  fix: mapping(edits),
  scenes: z.record(z.string(), mapping({ ...edits, fixed: entry.fixed, task: z.custom<TaskFile>().optional() })),
  attacks: z.array(mapping({ ...entry, rules, expect: stopped, by_behaviour: stopped.optional() })),
  honest: z.array(mapping({ ...entry, rules, expect: listOf(z.enum(['green', 'review'])).default(['green']) })),
});

export const STACK_NAMES = ['javascript', 'python', 'go', 'rust', 'java'];

export async function loadBattery(stack: string): Promise<Battery> {
  const file = `assets/redteam/${stack}.yaml`;
  return parseYaml(await readFile(packagePath(file), 'utf8'), file, schema).value;
}
