import { join } from 'node:path';
import { plainFilesIn } from '../../../agents/outbox.ts';
import { MIB, readUntrusted } from '../../../base/files.ts';
import { findProgram } from '../../../base/programs.ts';
import { STOPPED } from '../../../base/output.ts';
import { lastLines, plainText, shellWord } from '../../../base/text.ts';
import type { StepName, StepSetting } from '../../../project/sections/deploy.ts';
import { keepFile, type EvidenceFile, type StepResult } from '../../../receipts/evidence.ts';
import type { Workspace } from '../../../sandbox/workspace.ts';
import { evidenceFolder } from '../../../search/store.ts';
import { SetupFailure } from '../../../verify/lab/dependencies.ts';
import type { Claim } from '../../state/claim.ts';
import { pollUntil, readyMsOf } from '../waiting.ts';
import { isBad } from './decide.ts';
import type { Ran, Script, Site } from './site.ts';

export const OUTPUT_FILE = 'output.txt';

const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAX_FILES = 20;
const MAX_FILE_BYTES = 10 * MIB;

/** What a shell exits with where it cannot start a program. */
const CANNOT_START = [126, 127];

/** A step's result, and how it ended in words, with the last of its output. */
export interface Tried {
  readonly step: StepResult;
  readonly ending: string;
}

export interface Tested {
  readonly steps: StepResult[];
  /** The step that failed or could not run. None runs after it. */
  readonly bad: Tried | undefined;
}

/** A site, and the run that keeps what is found there. */
export interface Bench {
  readonly claim: Claim;
  readonly site: Site;
  readonly run: string;
}

export async function runSteps(bench: Bench, decided: readonly StepResult[]): Promise<Tested> {
  const { claim } = bench;
  const { steps: settings = {}, deploy } = claim.line.policy.settings;
  const steps: StepResult[] = [];
  let bad: Tried | undefined;
  for (const step of decided) {
    const setting = step.status === 'not-run' && !bad ? settings[step.name as StepName] : undefined;
    // An app that has just been deployed may still be starting.
    const patienceMs = step.name === 'health' ? readyMsOf(deploy) : 0;
    const attempt = (given: StepSetting): Promise<Tried> =>
      pollUntil(
        claim,
        patienceMs,
        () => runStep(bench, step, given),
        (found) => found.step.status !== 'failed',
      );
    const tried = setting && (await attempt(setting));
    steps.push(tried?.step ?? step);
    if (tried && isBad(tried.step)) bad = tried;
  }
  return { steps, bad };
}

export function describeCommand({ run, screenshots = [] }: StepSetting): string {
  return [run, screenshots.length > 0 && `screenshots of ${screenshots.join(', ')}`].filter(Boolean).join(', then ');
}

/** Runs one command of the policy, and keeps its output and the files that it leaves in `$RATCHET_EVIDENCE`. */
export async function runStep(
  { claim, site, run }: Bench,
  step: StepResult,
  setting: StepSetting & Pick<Script, 'mounts' | 'isEffect'>,
): Promise<Tried> {
  const { repo, host } = claim.queue.project;
  const pages = setting.screenshots ?? [];
  const unable = (ending: string): Tried => ({
    step: { ...step, status: 'unknown' },
    ending: `could not run: ${ending}`,
  });
  const browser = pages.length > 0 ? BROWSERS.map((name) => findProgram(name, host.env)).find(Boolean) : undefined;
  if (pages.length > 0 && !browser) return unable(`the PATH has none of ${BROWSERS.join(', ')}`);
  if (pages.some((page) => page.startsWith('/')) && !claim.line.policy.settings.deploy?.url)
    return unable('its screenshots name paths, and deploy.url is not set');

  const text = ({ exchange, hooks }: Workspace): string => {
    const camera = browser && [process.execPath, join(hooks, 'screenshot.cjs'), browser, ...pages];
    const prelude = `export RATCHET_EVIDENCE=${shellWord(join(exchange.inside, 'evidence'))}; mkdir "$RATCHET_EVIDENCE"`;
    // In a subshell, neither an `exit 0` nor a trap of the command's keeps the screenshots from being taken.
    return [prelude, setting.run && `(\n${setting.run}\n)`, camera && camera.map(shellWord).join(' ')]
      .filter(Boolean)
      .join('\n');
  };
  const read = async (ran: Ran): Promise<Tried> => {
    const { result, environment } = ran;
    const output = ran.secrets.redactExcerpt(plainText(result.tail));
    const files = await keepFiles(ran, evidenceFolder(repo, run), output);
    const { status: exit, durationMs } = result;
    const evidence = { command: describeCommand(setting), exit, commit: site.commit, durationMs, environment, files };
    const status =
      exit === 0 && result.ending === 'exited' ? 'passed' : CANNOT_START.includes(exit) ? 'unknown' : 'failed';
    return { step: { ...step, status, evidence }, ending: `${describeEnd(ran)}\n${lastLines(output, 20)}`.trim() };
  };
  try {
    return await site.run({ ...setting, text, programs: browser ? [browser] : [] }, read);
  } catch (error) {
    if (error instanceof SetupFailure) return unable(`${error.message}\n${lastLines(error.output, 20)}`);
    throw error;
  }
}

function describeEnd({ result: { ending, status, durationMs }, blockedHosts }: Ran): string {
  const blocked = blockedHosts.length > 0 ? ` (blocked hosts: ${blockedHosts.slice(0, 10).join(', ')})` : '';
  if (ending === 'timeout') return `was stopped after ${Math.round(durationMs / 1000)} s (timeout_s)${blocked}`;
  return ending === 'exited' ? `exited with status ${status}${blocked}` : STOPPED[ending];
}

async function keepFiles({ workspace, secrets }: Ran, folder: string, output: string): Promise<EvidenceFile[]> {
  const root = workspace.exchange.onHost;
  const files: EvidenceFile[] = [];
  const left: string[] = [];
  for (const name of await plainFilesIn(join(root, 'evidence'))) {
    const content = files.length < MAX_FILES && (await readUntrusted(root, join('evidence', name), MAX_FILE_BYTES + 1));
    const shown = name.replace(/[^\w.-]+/g, '-').slice(-80);
    if (!content || content.length > MAX_FILE_BYTES || shown === OUTPUT_FILE) left.push(shown);
    else files.push(await keepFile(folder, shown, Buffer.from(secrets.redact(content.toString('latin1')), 'latin1')));
  }
  const limits = left.length > 0 ? `\nNot kept (at most ${MAX_FILES} files, of 10 MiB each): ${left.join(', ')}\n` : '';
  return [await keepFile(folder, OUTPUT_FILE, Buffer.from(output + limits)), ...files];
}
