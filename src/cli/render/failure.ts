import { RatchetError, messageOf } from '../../base/errors.ts';
import { isOutage } from '../../forges/errors.ts';
import { EXIT, EXIT_BY_OUTCOME } from '../context.ts';
import { usageError } from '../errors.ts';
import { print, report } from '../report.ts';
import { painter } from './style.ts';

/** Refusals that are no fault of the command line or the configuration. */
const REFUSALS =
  /^(not-approvable|merge-conflict|merge-fails|checkout-in-the-way|branch-gone|broken-chain|lease-\w+|item-busy|(forge|ref)-refused|work-behind|disk-full|system|internal)$/;

export function printError({ code, message, hint }: Pick<RatchetError, 'code' | 'message' | 'hint'>): void {
  const paint = painter(process.stderr);
  print(process.stderr, `${paint('red', `error[${code}]`)}: ${message}\n  ${paint('cyan', 'hint')}: ${hint}`);
}

/** Prints one error with its next step, and returns the exit status. */
export function failure(thrown: unknown, json: boolean, wasInterrupted: boolean): number {
  const error = wasInterrupted
    ? usageError(
        'interrupted',
        'stopped, and nothing is lost',
        'if a run had started, `ratchet resume` goes on with it',
      )
    : asRatchetError(thrown);
  const { code, message, hint } = error;
  printError(error);
  if (process.env['RATCHET_DEBUG'] && thrown instanceof Error) print(process.stderr, `${thrown.stack}`);
  if (json) report({ json }, { error: { code, message, hint } }, String);
  if (wasInterrupted) return EXIT.interrupted;
  if (isOutage(error)) return EXIT_BY_OUTCOME.unknown;
  return exitOnError(code);
}

export function exitOnError(code: string): number {
  return REFUSALS.test(code) ? EXIT.failed : EXIT.usage;
}

function asRatchetError(error: unknown): RatchetError {
  if (error instanceof RatchetError) return error;
  if (error instanceof Error && 'syscall' in error)
    return usageError(
      'system',
      error.message,
      'check the free space and permissions there, then run the command again',
    );
  return usageError(
    'internal',
    messageOf(error),
    'this is a fault in Ratchet; run the command again with RATCHET_DEBUG=1, and report what it prints',
  );
}
