import { join, relative } from 'node:path';
import * as z from 'zod';
import { configuredHooksPath } from '../../git/hook-folder.ts';
import type { Repository } from '../../git/repository.ts';
import { reviseFile, type Installed, type Revise } from '../checkout-files.ts';

export const HOOK_KINDS = ['stop', 'pre-push'] as const;
export type HookKind = (typeof HOOK_KINDS)[number];

const PUSH_COMMAND = 'ratchet hook pre-push';

/** By Claude Code's name for the event. The stop hook needs both. */
const CLAUDE_HOOKS = {
  SessionStart: { type: 'command', command: 'ratchet hook start' },
  Stop: { type: 'command', command: 'ratchet hook stop', timeout: 1800 },
} as const;

const PRE_PUSH = `#!/bin/sh
command -v ratchet >/dev/null || { echo 'ratchet is not on the PATH, so this push is not verified' >&2; exit 0; }
exec ${PUSH_COMMAND}
`;

const entries = z.array(z.unknown()).optional();
const claudeSettings = z.looseObject({ hooks: z.looseObject({ SessionStart: entries, Stop: entries }).optional() });

/** Adds a hook beside the user's own, and replaces none. */
export function installHook(repo: Repository, kind: HookKind): Promise<Installed> {
  return kind === 'stop' ? reviseFile(repo.root, '.claude/settings.json', withStopHook) : installPrePush(repo);
}

const withStopHook: Revise = (before = '') => {
  const settings = parseSettings(before);
  const events = ['SessionStart', 'Stop'] as const;
  if (!settings) {
    const wanted = events.map((event) => `a ${event} hook that runs \`${CLAUDE_HOOKS[event].command}\``);
    return { keep: `it cannot be read as settings; add ${wanted.join(' and ')}` };
  }
  // A new key goes first, so that no line of the user's gains a comma.
  const hooks = { ...(!settings.hooks?.SessionStart && { SessionStart: [] }), ...settings.hooks };
  const missing = events.filter((event) => !/ratchet\S* hook/.test(JSON.stringify(hooks[event] ?? [])));
  if (missing.length === 0) return before;
  for (const event of missing) hooks[event] = [...(hooks[event] ?? []), { hooks: [CLAUDE_HOOKS[event]] }];
  const indentation = /^[ \t]+(?=")/m.exec(before)?.[0] ?? 2;
  const text = JSON.stringify({ ...settings, hooks }, null, indentation);
  return `${text}\n`.replaceAll('\n', before.includes('\r\n') ? '\r\n' : '\n');
};

/** The value as it was written, since a schema's output would put its keys in another order. */
function parseSettings(text: string): z.output<typeof claudeSettings> | undefined {
  try {
    const value: unknown = JSON.parse(text.trim() || '{}');
    return claudeSettings.safeParse(value).success ? (value as z.output<typeof claudeSettings>) : undefined;
  } catch {
    // The caller tells the user, and leaves the file alone.
    return undefined;
  }
}

async function installPrePush(repo: Repository): Promise<Installed> {
  const byHand = `add \`${PUSH_COMMAND}\` to it, before anything that reads its input`;
  const managed = await configuredHooksPath(repo);
  // That folder is another tool's, or serves other repositories too.
  if (managed !== undefined)
    return { file: join(managed, 'pre-push'), action: 'kept', note: `core.hooksPath points here; ${byHand}` };
  const revise: Revise = (before = PRE_PUSH) =>
    before.includes(PUSH_COMMAND) ? before : { keep: `it is a hook of yours; ${byHand}` };
  const result = await reviseFile(repo.commonDir, 'hooks/pre-push', revise, 0o755);
  return { ...result, file: relative(repo.root, join(repo.commonDir, result.file)) };
}
