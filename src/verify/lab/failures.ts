import { join, relative } from 'node:path';
import { unescape } from 'node:querystring';
import { MIB, decodeText, readUntrusted } from '../../base/files.ts';
import type { ProcessResult } from '../../base/output.ts';
import { shellWord } from '../../base/text.ts';
import type { Check } from '../../project/checks.ts';
import type { Workspace } from '../../sandbox/workspace.ts';
import { FAILED_FILE, goingOn, leadsOn, stepsOf } from '../runners/steps.ts';
import { readDiagnostics, type Diagnostic } from './diagnostics.ts';

const STEPS_FOLDER = 'steps';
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

/** The check's command, made to go on past a step that fails. It exits as the first of those did. */
export function pastFailures({ exchange }: Workspace, { run, kind }: Check): string {
  if (kind === 'build' || (stepsOf(run).length === 1 && !leadsOn(run))) return run;
  const folder = join(exchange.inside, STEPS_FOLDER);
  const failed = shellWord(join(folder, FAILED_FILE));
  const script = goingOn(run, { folder, keepsOutput: kind !== 'test' });
  const exitAsFirst = `[ ! -s ${failed} ] || { read -r -d '' status <${failed}; exit "$status"; }`;
  return `mkdir -p ${shellWord(folder)}\n(\n${script}\n) || exit\n${exitAsFirst}`;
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
    const bytes = (await readUntrusted(exchange.onHost, join(STEPS_FOLDER, name), budgetBytes)) ?? Buffer.alloc(0);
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
