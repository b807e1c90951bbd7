import * as z from 'zod';
import { RUNNER_NAMES, type CheckSetting, type CheckSettings } from './checks.ts';
import type { PolicyFile } from './policy.ts';
import { commentKeys } from './sections/comments.ts';
import { dashboardKeys } from './sections/dashboard.ts';
import { deployKeys } from './sections/deploy.ts';
import { forgeKeys } from './sections/forge.ts';
import { queueKeys } from './sections/queue.ts';
import { scheduleKeys } from './sections/schedule.ts';
import type { TaskFile } from './task.ts';
import {
  amount,
  flag,
  inRepository,
  listOf,
  mapping,
  namesOf,
  numeric,
  off,
  oneOf,
  parseYaml,
  pathsOf,
  testsOf,
  text,
  tidyPath,
} from './yaml.ts';

const testName = text.transform((name) => name.replace(/^.*?(?=::|$)/s, tidyPath));

const check: z.ZodType<CheckSetting | true> = z.union(
  [
    off,
    z.literal(true),
    text.transform((run) => ({ run })),
    mapping({
      run: text,
      cwd: inRepository.optional(),
      paths: pathsOf(inRepository).optional(),
      runner: oneOf(RUNNER_NAMES).optional(),
      timeout_s: amount('any').optional(),
      network: z.union([flag, namesOf(text)]).optional(),
    }),
  ],
  'expected a command, false, or keys such as run and timeout_s',
);

/** `true` asks for the detected check. As a command it would pass whatever the code is. */
const checks = z.record(z.string(), check.optional()).transform((given, context): CheckSettings => {
  const message = 'only build, test, types and lint are detected; give this check its command';
  for (const [name, setting] of Object.entries(given))
    if (setting === true && !/^(build|test|types|lint)$/.test(name))
      context.addIssue({ code: 'custom', message, path: [name], input: true });
  return Object.fromEntries(
    Object.entries(given).map(([name, setting]) => [name, setting === true ? undefined : setting]),
  );
});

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
  checks: checks.optional(),
  budget: mapping({
    attempts: amount('whole').optional(),
    minutes: amount('any').optional(),
    usd: amount('any').optional(),
    tokens: amount('whole').optional(),
  }).optional(),
  max_changed_lines: amount('whole').optional(),
  protected_paths: pathsOf(inRepository).optional(),
  allowed_paths: pathsOf(inRepository).optional(),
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
  tolerance: numeric(z.number('expected a number, in the metric’s own unit').nonnegative()).optional(),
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
  known_failures: testsOf(testName).optional(),
  metrics: z.record(z.string(), metric).optional(),
  agent: listOf(agent).optional(),
  review: z.union([flag, agent], 'expected true, an agent’s name, { acp: COMMAND } or { command: COMMAND }').optional(),
  watchdog_s: amount('any').optional(),
  mcp_servers: z.record(z.string(), mcpServer).optional(),
  network: mapping({ allow: namesOf(text).optional() }).optional(),
  env: namesOf(text).optional(),
  mounts: pathsOf(text).optional(),
  copy: pathsOf(inRepository).optional(),
  trusted_keys: namesOf(text).optional(),
});

export const taskKeys = {
  ...sharedKeys,
  statement: text,
  task_id: text.optional(),
  f2p_visible: testsOf(testName).optional(),
  f2p_hidden: testsOf(testName).optional(),
  hidden_dir: text.optional(),
  may_change_tests: testsOf(testName).optional(),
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
