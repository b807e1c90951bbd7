import { lstat, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { unescape } from 'node:querystring';
import { MIB, decodeText, ifPresent, readUntrusted } from '../../base/files.ts';
import type { ProcessResult } from '../../base/output.ts';
import type { Check } from '../../project/checks.ts';
import type { Workspace } from '../../sandbox/workspace.ts';
import { REPORTS_FOLDER } from '../runners/instrument.ts';
import { FAILED_FILE, HELD_FILE, goingOn, leadsOn, stepsOf } from '../runners/steps.ts';
import { readDiagnostics, type Diagnostic } from './diagnostics.ts';

const MAX_STEPS = 1000;
const MAX_OUTPUT_BYTES = 16 * MIB;

export interface FailedStep {
  readonly run: string;
  /** From the repository's top. */
  readonly cwd: string;
  /** It gave no complaints, or too many to compare. */
  readonly isMute?: boolean;
}

export interface Failures {
  readonly failedSteps: readonly FailedStep[];
  /** Read only when asked for: where tests fail, nobody does. */
  readonly diagnostics: () => Diagnostic[];
}

export interface Run {
  readonly script: string;
  /** Gives the script's result the exit status of the command that it stands for. */
  readonly settle: (result: ProcessResult) => Promise<ProcessResult>;
}

export function asItIs(script: string): Run {
  return { script, settle: (result) => Promise.resolve(result) };
}

function canGoOn({ run, kind, network }: Check): boolean {
  // A step that fails may be guarding something outside, such as a real database, from the next.
  const canDoHarm = network === 'host' || network.length > 0;
  return kind !== 'build' && !canDoHarm && (stepsOf(run).length > 1 || leadsOn(run));
}

/** The check's command, made to go on past a step that fails. It exits as the first of those did. */
export async function pastFailures({ exchange }: Workspace, check: Check, fromStart: boolean): Promise<Run> {
  const { run, kind } = check;
  if (!canGoOn(check)) return asItIs(run);
  const ledger = join(exchange.onHost, FAILED_FILE);
  await writeFile(ledger, '');
  const blank = await changedAt(ledger);
  const settle = async (result: ProcessResult): Promise<ProcessResult> => {
    // The candidate's code can empty the ledger, but cannot set back the time of its last change.
    if (result.status !== 0 || (await changedAt(ledger)) === blank) return result;
    const start = await readUntrusted(exchange.onHost, FAILED_FILE, 3);
    return { ...result, status: Number.parseInt(String(start), 10) || 1 };
  };
  const reports = kind === 'test' && !fromStart ? join(exchange.inside, REPORTS_FOLDER) : undefined;
  return { script: goingOn(run, { folder: exchange.inside, keepsOutput: kind !== 'test', reports }), settle };
}

/** Whether a step failed before any runner had begun, and so ended its script. */
export async function wasHeldUp({ exchange }: Workspace): Promise<boolean> {
  return (await changedAt(join(exchange.onHost, HELD_FILE))) !== undefined;
}

async function changedAt(file: string): Promise<bigint | undefined> {
  return (await ifPresent(lstat(file, { bigint: true })))?.ctimeNs;
}

/** The steps in which a check failed, and what they complain of. */
export async function readFailures(workspace: Workspace, check: Check, result: ProcessResult): Promise<Failures> {
  if (result.status === 0 || result.ending !== 'exited') return { failedSteps: [], diagnostics: () => [] };
  const { secrets, path } = workspace;
  const complaints = (output: string, task?: string): Diagnostic[] =>
    (result.truncated ? [] : readDiagnostics(output, path)).map((found) => ({
      ...found,
      task: task ? [task, found.task].join(' ').trim() : found.task,
      text: secrets.redactExcerpt(found.text),
    }));
  const whole = (): Diagnostic[] => complaints(`${result.stdout}\n${result.stderr}`);
  const noted = await readLedger(workspace, check);
  if (noted.length === 0) return { failedSteps: [{ run: check.run, cwd: check.cwd }], diagnostics: whole };

  // That a step fails at all is a complaint too, whatever it prints.
  const withSteps = (found: Diagnostic[]): Diagnostic[] =>
    found.length > 0 ? [...found, ...noted.map(({ run, task }) => ({ file: null, line: null, text: run, task }))] : [];
  if (check.kind === 'test')
    return { failedSteps: noted.map(({ run, cwd }) => ({ run, cwd })), diagnostics: () => withSteps(whole()) };
  const own = noted.map(({ output, task }) => complaints(output, task));
  return {
    failedSteps: noted.map(({ run, cwd }, index) => ({ run, cwd, isMute: own[index]?.length === 0 })),
    diagnostics: () => withSteps(own.flat()),
  };
}

interface Noted extends FailedStep {
  readonly output: string;
  /** Its package, where that is not the check's own. */
  readonly task: string | undefined;
}

/** Empty past the limits, so that the command counts as one step. */
async function readLedger({ exchange, path, secrets }: Workspace, check: Check): Promise<Noted[]> {
  let budgetBytes = MAX_OUTPUT_BYTES;
  const read = async (name: string): Promise<string> => {
    const bytes = (await readUntrusted(exchange.onHost, name, budgetBytes)) ?? Buffer.alloc(0);
    budgetBytes -= bytes.length;
    return decodeText(bytes);
  };
  const entries = [...(await read(FAILED_FILE)).matchAll(/(\d+)\0([\d-]{1,20})\0([^\0]*)\0([^\0]*)\0([^\0]*)\0/gy)];
  const noted: Noted[] = [];
  for (const [, status, file = '', folder = '', name = '', run = ''] of entries.slice(0, MAX_STEPS)) {
    const cwd = relative(path, folder) || '.';
    const task = cwd === check.cwd ? undefined : name || cwd;
    // A tool that is not there has no complaints, whatever the shell says of it.
    const isMissing = status === '126' || status === '127';
    noted.push({ run: secrets.redact(unescape(run)), cwd, task, output: isMissing ? '' : await read(file) });
  }
  return budgetBytes > 0 && entries.length <= MAX_STEPS ? noted : [];
}
