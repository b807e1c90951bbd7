import { posix } from 'node:path';
import * as z from 'zod';
import { RUNNER_NAMES, type CheckSetting } from './checks.ts';
import type { PolicyFile } from './policy.ts';
import { commentKeys } from './sections/comments.ts';
import { dashboardKeys } from './sections/dashboard.ts';
import { deployKeys } from './sections/deploy.ts';
import { forgeKeys } from './sections/forge.ts';
import { queueKeys } from './sections/queue.ts';
import { scheduleKeys } from './sections/schedule.ts';
import type { TaskFile } from './task.ts';
import { amount, flag, inRepository, listOf, mapping, oneOf, parseYaml, text } from './yaml.ts';

const testName = text.transform((name) =>
  name.replace(/^.*?(?=::|$)/s, (file) => posix.normalize(file.replaceAll('\\', '/'))),
);

const check: z.ZodType<CheckSetting> = z.union(
  [
    z.literal(false),
    text.transform((run) => ({ run })),
    mapping({
      run: text,
      cwd: inRepository.optional(),
      paths: listOf(inRepository).optional(),
      runner: oneOf(RUNNER_NAMES).optional(),
      timeout_s: amount('any').optional(),
      network: z.union([flag, listOf(text)]).optional(),
    }),
  ],
  'expected a command, false, or keys such as run and timeout_s',
);

const agent = z.union(
  [z.string().trim().min(1), mapping({ acp: text }), mapping({ command: text })],
  'expected an agent’s name, { acp: COMMAND } or { command: COMMAND }',
);

const mcpServer = z.union(
  [
    mapping({ command: text, args: listOf(text).optional(), env: z.record(z.string(), text).optional() }),
    mapping({ url: z.url(), headers: z.record(z.string(), text).optional() }),
  ],
  'expected { command, args, env } or { url, headers }',
);

const sharedKeys = {
  checks: z.record(z.string(), check.optional()).optional(),
  budget: mapping({
    attempts: amount('whole').optional(),
    minutes: amount('any').optional(),
    usd: amount('any').optional(),
    tokens: amount('whole').optional(),
  }).optional(),
  max_changed_lines: amount('whole').optional(),
  protected_paths: listOf(inRepository).optional(),
  allowed_paths: listOf(inRepository).optional(),
};

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

const metric = mapping({
  run: text,
  direction: oneOf(['up', 'down']),
  tolerance: z.union([z.literal(0), amount('any')], 'expected a number, in the metric’s own unit').optional(),
  pattern: text.refine(isPattern, 'expected a regular expression').optional(),
});

export const policySchema: z.ZodType<PolicyFile> = mapping({
  ...sharedKeys,
  ...forgeKeys,
  ...queueKeys,
  ...deployKeys,
  ...scheduleKeys,
  ...dashboardKeys,
  ...commentKeys,
  setup: text.optional(),
  known_failures: listOf(testName).optional(),
  metrics: z.record(z.string(), metric).optional(),
  agent: listOf(agent).optional(),
  review: z.union([flag, agent], 'expected true, an agent’s name, { acp: COMMAND } or { command: COMMAND }').optional(),
  watchdog_s: amount('any').optional(),
  mcp_servers: z.record(z.string(), mcpServer).optional(),
  network: mapping({ allow: listOf(text).optional() }).optional(),
  env: listOf(text).optional(),
  mounts: listOf(text).optional(),
  copy: listOf(inRepository).optional(),
  trusted_keys: listOf(text).optional(),
});

export const taskKeys = {
  ...sharedKeys,
  statement: text,
  task_id: text.optional(),
  f2p_visible: listOf(testName).optional(),
  f2p_hidden: listOf(testName).optional(),
  hidden_dir: text.optional(),
  may_change_tests: listOf(testName).optional(),
  proof: oneOf(['required', 'none']).optional(),
  is_canary: flag.optional(),
  improves: text.optional(),
  silencing: oneOf(['review', 'refused']).optional(),
};

export const taskSchema: z.ZodType<TaskFile> = mapping(taskKeys);

export function parsePolicyFile(source: string, file: string): PolicyFile {
  return parseYaml(source, file, policySchema).value;
}

export function parseTaskFile(source: string, file: string): TaskFile {
  return parseYaml(source, file, taskSchema).value;
}
