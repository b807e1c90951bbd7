import { statfs } from 'node:fs/promises';
import { baseError } from '../../base/errors.ts';
import { MIB, isInside } from '../../base/files.ts';
import { once } from '../../base/memo.ts';
import { STOPPED, type ProcessResult } from '../../base/output.ts';
import { lastLines } from '../../base/text.ts';
import type { Check } from '../../project/checks.ts';
import { pathMatcher } from '../../project/patterns.ts';
import { LITTER } from '../../project/stacks/index.ts';
import { runsScripts } from '../../project/stacks/package-json.ts';
import { programsIn } from '../../sandbox/toolchains.ts';
import type { Command, Workspace } from '../../sandbox/workspace.ts';
import { readMetric, withStatuses, withoutStatuses, type Reading } from '../metrics/reading.ts';
import { instrument, type Instrumentation, type Instrumented } from '../runners/instrument.ts';
import { forShortRun, selectsClasses } from '../runners/jvm.ts';
import { replayIn, replayScript } from '../runners/replay.ts';
import { collectReport, type RawReport } from '../runners/report.ts';
import { roleByPath } from '../roles.ts';
import { languageOf } from '../syntax/parse.ts';
import type { Diagnostic } from './diagnostics.ts';
import { asItIs, pastFailures, readFailures, wasHeldUp, type FailedStep, type Run } from './failures.ts';

const DEFAULT_TIMEOUT_MS = 600_000;
const OMITTING = ['pytest', 'unittest', 'mocha'];
export const MAX_WRITTEN = 2000;
const SCRATCH = /(^|\/)(coverage|node_modules|\.cache|\.nyc_output|\.tap|tmp|htmlcov|__pycache__)\//;
const isLitter = once(() => pathMatcher(LITTER.map((pattern) => `**/${pattern}`)));

/** What one check did on one tree. Plain data, so that it can be cached. */
export interface Observation {
  readonly status: number;
  readonly ending: ProcessResult['ending'];
  readonly durationMs: number;
  /** The end of the output. */
  readonly tail: string;
  /** A metric's number, where its command worked. */
  readonly reading?: Reading | undefined;
  /** Empty where the check passed. */
  readonly diagnostics: readonly Diagnostic[];
  readonly failedSteps?: readonly FailedStep[];
  /** A failing step kept a script from going on to its tests. */
  readonly isHeldUp?: boolean;
  readonly blockedHosts: readonly string[];
  /** Files of the measurement that it wrote. */
  readonly written: readonly string[];
  /** What its tests left in the tree, scratch folders and the tools' own output aside. */
  readonly left?: readonly string[];
  readonly report?: RawReport | undefined;
  /** How often a known runner started, whether or not it reported. */
  readonly runners?: number;
  /** Its runners can be told which files to run. */
  readonly isHooked?: boolean;
  /** Its runners can be told which tests of a file to leave out. */
  readonly omitsTests?: boolean;
  /** It can be told which Java classes to run. */
  readonly selectsClasses?: boolean;
  /** Its runners load each test file, or each program that tests are compiled into, apart from the others. */
  readonly isIsolated?: boolean;
  /** Files that are otherwise apart get the same objects for Node's own modules. */
  readonly sharesBuiltins?: boolean;
  /** Starts the runners alone. Absent where an earlier step of the command makes what they run. */
  readonly replay?: string | undefined;
  readonly toolchain?: readonly string[];
}

export interface Manner extends Instrumentation {
  /** Run this in place of the check's command. */
  readonly replay?: string | undefined;
  /** Go on past a step that fails even before the first runner has started. */
  readonly goesOn?: boolean | undefined;
  /** Tells repeated runs apart. */
  readonly repeat?: number | undefined;
  /** Applies where the check sets no limit of its own. */
  readonly timeoutMs?: number | undefined;
  /** Reads a number. There is then no `pipefail`, as the pipeline may well hold a `grep` that finds nothing. */
  readonly metric?: { readonly pattern: string | undefined } | undefined;
}

export async function observeIn(
  workspace: Workspace,
  check: Check,
  manner: Manner,
  usesGit: boolean,
  signal?: AbortSignal,
): Promise<Observation> {
  const { metric } = manner;
  const { script: own, settle } = await runOf(workspace, check, manner);
  // A command that asks git about the tree expects to find it committed.
  const script = usesGit && !manner.replay ? `git add --all && git commit -q --allow-empty -m Candidate\n${own}` : own;
  const hooked = await prepare(workspace, check, script, manner);
  const blockedHosts = new Set<string>();
  const command: Command = {
    ...hooked,
    argv: ['bash', ...(metric ? [] : ['-o', 'pipefail']), '-c', withLocalTools(hooked.script)],
    cwd: check.cwd,
    env: { CI: 'true', ...(check.kind === 'build' && forShortRun(workspace)), ...hooked.env },
    programs: programsIn(check.run),
    network: check.network,
    onBlocked: (host) => blockedHosts.add(host),
    signal,
  };
  const timeoutMs = check.timeoutMs ?? manner.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const result = await settle(await workspace.run({ ...command, timeoutMs }));
  await refuseFullDisk(workspace, check, result);
  const written = await workspace.fork.written();
  const observation: Observation = {
    status: result.status,
    ending: result.ending,
    durationMs: result.durationMs,
    tail: lastLines(withoutStatuses(result.tail).replaceAll(`${workspace.path}/`, ''), 30),
    diagnostics: [],
    blockedHosts: [...blockedHosts].slice(0, 10),
    written: written.filter((path) => roleByPath(path) !== 'source').slice(0, MAX_WRITTEN),
  };
  if (metric) return { ...observation, reading: readMetric(result, metric.pattern) };
  const { failedSteps, diagnostics } = await readFailures(workspace, check, result);
  if (check.kind !== 'test') return { ...observation, failedSteps, diagnostics: diagnostics() };

  const { report, invocations, isHooked, isIsolated } = await collectReport(workspace, check, result, written);
  const left = written.filter((path) => !SCRATCH.test(path));
  const builds = left.some((path) => languageOf(path));
  const canReplay = invocations.length > 0 && !builds && invocations.every(({ cwd }) => isInside(workspace.path, cwd));
  const replay = canReplay ? replayScript(invocations, workspace, workspace.environment(command)) : undefined;
  return {
    ...observation,
    diagnostics: report?.rows.some(({ status }) => status === 'failed') ? [] : diagnostics(),
    failedSteps,
    // A runner that takes no hook is known only by its report, and its own failure holds nothing up.
    isHeldUp: result.status !== 0 && (invocations.length > 0 || !report?.rows.length) && (await wasHeldUp(workspace)),
    report,
    isHooked,
    omitsTests: isHooked && invocations.every(({ runner }) => OMITTING.includes(runner)),
    selectsClasses: selectsClasses(written),
    left: left.filter((path) => !isLitter()(path)).slice(0, MAX_WRITTEN),
    isIsolated,
    sharesBuiltins: invocations.some(({ runner }) => runner === 'jest'),
    runners: invocations.length,
    // A command may hand a secret on under another name, and the script is stored.
    replay: replay && workspace.secrets.redact(replay) === replay ? replay : undefined,
    toolchain: invocations
      .flatMap(({ toolchain }) => toolchain)
      .filter((path) => ![workspace.path, workspace.fork.folder].some((folder) => isInside(folder, path))),
  };
}

async function runOf(workspace: Workspace, check: Check, { replay, metric, goesOn = false }: Manner): Promise<Run> {
  if (replay) return asItIs(replayIn(workspace, replay));
  return metric ? asItIs(withStatuses(check.run)) : pastFailures(workspace, check, goesOn);
}

async function prepare(
  workspace: Workspace,
  { kind, run }: Check,
  script: string,
  manner: Manner,
): Promise<Instrumented> {
  if (kind === 'test') return instrument(workspace, script, manner);
  if (kind === 'build' || manner.metric) return { script };
  // A complaint belongs to the package whose heading stands above it, whichever stream each is written to.
  const merged = `exec 2>&1\n${script}`;
  // The hooks also keep a task runner going past a package that fails, behind which a new complaint could hide.
  return runsScripts(run) ? instrument(workspace, merged, {}) : { script: merged };
}

/** A failure for want of room says nothing about the tree, so it is neither graded nor cached. */
async function refuseFullDisk({ fork }: Workspace, { name }: Check, { tail }: ProcessResult): Promise<void> {
  const { bavail, bsize } = await statfs(fork.folder);
  // A tool may have removed what it had begun to write.
  const leastBytes = /ENOSPC|no space left on device/i.test(tail) ? 1024 * MIB : MIB;
  if (bavail * bsize >= leastBytes) return;
  const hint = 'make room on the disk of the git directory, then run the command again';
  throw baseError('disk-full', `the disk filled up while the check ${name} ran`, hint);
}

/** People write `vitest run` in a check as they would in a package script. */
export function withLocalTools(script: string): string {
  return `[ -d node_modules/.bin ] && PATH=$PWD/node_modules/.bin:$PATH\n${script}`;
}

/** The check could not do its job: it was stopped, or its tool is not there. */
export function couldNotRun({ status, ending, tail }: Observation): boolean {
  const missingTool =
    /: (command )?not found$|^\S*python\S*: No module named|^npm error (could not determine|npx canceled|code (ENOTCACHED|EAI_AGAIN|ENOTFOUND))/m;
  return ending !== 'exited' || status === 126 || status === 127 || (status !== 0 && missingTool.test(tail));
}

/** A test ran out of time, as it may on a busy machine alone. */
export function hasLateTest({ report }: Observation): boolean {
  return report?.rows.some(({ message = '' }) => /timed? ?out|deadline/i.test(message)) ?? false;
}

/** How a check ended, to follow its name in a sentence. */
export function describeEnd({ status, ending, durationMs, blockedHosts }: Observation): string {
  const blocked = blockedHosts.length > 0 ? ` (blocked hosts: ${blockedHosts.join(', ')})` : '';
  if (ending === 'timeout')
    return `timed out after ${Math.round(durationMs / 1000)} s; if it is only slow, raise its timeout_s`;
  return ending === 'exited' ? `exited with status ${status}${blocked}` : STOPPED[ending];
}

/** A type checker or linter that could not run, or crashed before it had a complaint. */
export function isOutOfOrder(observation: Observation): boolean {
  const { status, tail, diagnostics } = observation;
  const hasCrashed =
    status !== 0 && /^\s+at .*:\d+:\d+\)?$|^Traceback \(/m.test(tail) && !diagnostics.some(({ file }) => file);
  return couldNotRun(observation) || hasCrashed;
}

/**
 * Whether a detected type checker or linter was a wrong guess: its settings do not load, or only a settings file
 * suggested it and it is not installed. A package script whose tool is missing is a missing check.
 */
export function isNotInUse({ kind, run }: Check, onBase: Observation): boolean {
  const isMissing = couldNotRun(onBase) && (onBase.ending !== 'exited' || /^(npm|pnpm|yarn|bun) run /.test(run));
  return (kind === 'types' || kind === 'lint') && isOutOfOrder(onBase) && !isMissing;
}
