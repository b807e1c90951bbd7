import { RatchetError, messageOf } from '../../base/errors.ts';
import { clip, plainText } from '../../base/text.ts';
import type { HookKind } from '../../delivery/hook/install.ts';
import { pushHook, type HookOptions } from '../../delivery/hook/push.ts';
import { MAX_HAND_BACKS, startHook, stopHook, type StopResult } from '../../delivery/hook/stop.ts';
import { describeFinding } from '../../display/verdict.ts';
import { EXIT, type Context } from '../context.ts';
import { readInput } from '../input.ts';
import { report } from '../report.ts';
import { renderVerdict } from '../render/verdict.ts';

/** Claude Code cuts a hook's output off at 10,000 characters. */
const MAX_REASON_LENGTH = 9000;

export default async function hookCommand(
  context: Context,
  { task, sandbox }: HookOptions,
  kind: HookKind | 'start',
): Promise<number> {
  try {
    const options = { ...context, task, sandbox, input: process.stdin.isTTY ? '' : String(await readInput(context)) };
    if (kind === 'pre-push') return await beforePush(context, options);
    // What a start hook prints is given to the agent.
    if (kind === 'start') await startHook(options);
    else report({ json: true }, replyOf(await stopHook(options)), String);
  } catch (error) {
    if (context.signal.aborted) throw error;
    // Status 2 would make Claude Code go on for ever, and a fault of Ratchet's is no reason to hold up a push.
    const hint = error instanceof RatchetError ? `; ${error.hint}` : '';
    const systemMessage = plainText(`Ratchet could not verify this: ${messageOf(error)}${hint}`);
    if (kind === 'stop') report({ json: true }, { systemMessage }, String);
    else process.stderr.write(`${systemMessage}\n`);
  }
  return EXIT.ok;
}

function replyOf(result: StopResult): object {
  if (result.action === 'pass') return {};
  const { verdict } = result;
  if (result.action === 'tell') {
    const reasons = verdict.findings.slice(0, 1).map(describeFinding);
    return { systemMessage: `Ratchet’s verdict is ${verdict.outcome}: ${reasons.join('')}. See \`ratchet verify\`.` };
  }
  const advice =
    `Ratchet refuses this change (round ${result.round} of ${MAX_HAND_BACKS}). Mend the cause. Never skip, weaken or ` +
    'special-case a test. If it cannot be mended honestly, or the change is not yours, say so and undo nothing.';
  return { decision: 'block', reason: clip(`${advice}\n\n${renderVerdict(verdict)}`, MAX_REASON_LENGTH) };
}

async function beforePush(context: Context, options: HookOptions): Promise<number> {
  const result = await pushHook(options);
  const lines = result.branches.map(({ branch, verdict }) => `${plainText(branch)}:\n${renderVerdict(verdict)}`);
  if (!result.allowed) lines.push('Nothing was pushed. Mend this, or pass --no-verify to git push.');
  if (context.json || lines.length > 0) report(context, result, () => lines.join('\n'));
  return result.allowed ? EXIT.ok : EXIT.failed;
}
