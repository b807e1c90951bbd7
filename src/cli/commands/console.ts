import { EXIT, hasTerminal, type Context } from '../context.ts';
import { usageError } from '../errors.ts';
import { paint } from '../render/style.ts';

export default async function consoleCommand(
  context: Context,
  { replay }: { readonly replay?: string | true },
  run?: string,
): Promise<number> {
  if (context.json || !hasTerminal()) {
    const hint = 'use `ratchet runs`, `tree`, `show`, `diff` and `status`, which also take --json';
    throw usageError('usage', `the console ${context.json ? 'prints no JSON' : 'needs a terminal'}`, hint);
  }
  if (typeof replay === 'string' && run !== undefined)
    throw usageError('usage', `two runs are named: ${run} and ${replay}`, 'name one: ratchet console --replay RUN');

  const { openConsole } = await import('../../console/console.ts');
  const { stdin, stdout, stderr } = process;
  const named = typeof replay === 'string' ? replay : run;
  const log = await openConsole({ ...context, stdin, stdout, paint, run: named, replay: replay !== undefined });
  // The console's screen is gone, and what was decided on it stays in the scrollback.
  for (const { text, isFault } of log) (isFault ? stderr : stdout).write(`${text}\n`);
  return context.signal.aborted ? EXIT.interrupted : EXIT.ok;
}
