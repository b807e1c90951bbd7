import * as z from 'zod';
import { taskKeys } from '../../project/schemas.ts';
import { amount, listOf, mapping, parseYaml, text } from '../../project/yaml.ts';

/** The words that people use for the same thing. The manual uses the first. */
const NODES_KEYS = ['nodes', 'objectives', 'tasks', 'steps'] as const;
export const NEEDS_KEYS = ['needs', 'depends_on', 'deps', 'after'] as const;

const { budget, checks, hidden_dir, max_changed_lines, protected_paths, allowed_paths, f2p_visible } = taskKeys;
const { improves: _improves, is_canary: _isCanary, ...allowedTaskKeys } = taskKeys;

const ownTaskKeys = { ...allowedTaskKeys, statement: text.optional(), goal: text.optional(), tests: f2p_visible };
const linearAttempts = z.union([z.literal(0), amount('whole')], 'expected a number of attempts').optional();
const ids = listOf(text).optional();

const node = mapping({
  id: text.optional(),
  name: text.optional(),
  ...(Object.fromEntries(NEEDS_KEYS.map((key) => [key, ids])) as Record<(typeof NEEDS_KEYS)[number], typeof ids>),
  task: z.union([text, mapping(ownTaskKeys)], 'expected a task file, or the keys of one').optional(),
  linear_attempts: linearAttempts,
  ...ownTaskKeys,
});

const nodes = z.union([z.array(node), z.record(z.string(), node)], 'expected a list or a mapping of nodes').optional();

export const graphSchema = mapping({
  name: text.optional(),
  statement: text.optional(),
  ...(Object.fromEntries(NODES_KEYS.map((key) => [key, nodes])) as Record<(typeof NODES_KEYS)[number], typeof nodes>),
  linear_attempts: linearAttempts,
  budget,
  checks,
  hidden_dir,
  max_changed_lines,
  protected_paths,
  allowed_paths,
});

export type NodeEntry = z.output<typeof node>;
export type GraphSettings = Omit<z.output<typeof graphSchema>, (typeof NODES_KEYS)[number]>;

export interface PlacedEntry {
  readonly id: string | undefined;
  readonly entry: NodeEntry;
  /** `FILE:LINE` of the node, or of one of its keys. */
  at(...path: PropertyKey[]): string;
}

/** A file is the graph's keys, or only its list of nodes. */
export function parseGraphFile(source: string, file: string): { settings: GraphSettings; entries: PlacedEntry[] } {
  const isList = Array.isArray(parseYaml(source, file, z.unknown()).value);
  const listed = z.array(node).transform((list): z.output<typeof graphSchema> => ({ nodes: list }));
  const yaml = parseYaml(source, file, isList ? listed : graphSchema);
  const entries = NODES_KEYS.flatMap((group) => {
    const given = yaml.value[group] ?? [];
    return Object.entries(given).map(([key, entry]): PlacedEntry => {
      const own = [...(isList ? [] : [group]), Array.isArray(given) ? Number(key) : key];
      return {
        id: entry.id ?? (Array.isArray(given) ? entry.name : key),
        entry,
        at: (...path) => `${file}:${yaml.lineOf([...own, ...path])}`,
      };
    });
  });
  return { settings: yaml.value, entries };
}
