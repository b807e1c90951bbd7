import { once } from '../../base/memo.ts';
import type { Check } from '../../project/checks.ts';
import type { Lab } from '../lab/lab.ts';
import { couldNotRun, type Manner, type Observation } from '../lab/observation.ts';
import { followTitles } from './generated.ts';
import { testIdentifier, type KnownPaths } from './identify.ts';
import { idsIn, omissionOf } from './omission.ts';
import { byFile, filesOf, isFailed, isPassed, omitsAny, runOf, suiteOf, testsOf } from './suite.ts';
import type { CheckRun, Suite, TestResult } from './suite.ts';

/** A candidate's tests get this many times what the base's took, and at least two minutes. */
const PATIENCE = 10;
const MIN_TIMEOUT_MS = 120_000;

export interface RunOptions {
  /** Run only these test files, in each check that can. The others run whole. */
  readonly files?: readonly string[] | undefined;
  /** The base's other passing tests in those files may be left out. */
  readonly wanted?: readonly TestResult[] | undefined;
  /** Start the runners alone, as they were started in this suite, where that is the same as the whole command. */
  readonly like?: Suite | undefined;
  /** Take a failure of the runners alone as it is, without asking whether they can run alone. */
  readonly trustsReplay?: boolean | undefined;
  /** Only these checks. */
  readonly checks?: readonly string[] | undefined;
  readonly repeat?: number | undefined;
  readonly testsOnly?: boolean | undefined;
  readonly timeoutMs?: number | undefined;
}

interface PlannedRun {
  readonly base: CheckRun;
  readonly manner: Manner;
  readonly replay: string | undefined;
}

/** Runs a project's test checks, and names what they report. */
export class Tester {
  /** What the whole commands report on the base. */
  readonly baseline: () => Promise<Suite>;
  readonly #lab: Pick<Lab, 'observe'>;
  readonly #baseTree: string;
  readonly #paths: KnownPaths;
  /** Checks whose runners need what another step of the command prepares. */
  readonly #needWhole = new Set<string>();
  readonly #checks: readonly Check[];
  readonly #identify: ReturnType<typeof testIdentifier>;

  constructor(lab: Pick<Lab, 'observe'>, checks: readonly Check[], baseTree: string, paths: KnownPaths, like?: Tester) {
    this.#lab = lab;
    this.#baseTree = baseTree;
    this.#paths = paths;
    this.#checks = checks.filter(({ kind }) => kind === 'test');
    this.#identify = like ? like.#identify : testIdentifier(paths);
    this.baseline = like?.baseline ?? once(() => this.#runBase());
  }

  /** The same tests and baseline, observed by another. */
  through(lab: Pick<Lab, 'observe'>): Tester {
    return new Tester(lab, this.#checks, this.#baseTree, this.#paths, this);
  }

  /** Checks run one after another, since they may share the host's ports. */
  async run(tree: string, options: RunOptions = {}): Promise<Suite> {
    const runs: CheckRun[] = [];
    for (const { base, manner, replay } of await this.#plan(options)) {
      const run = await this.#runCheck(base.check, tree, { ...manner, replay });
      const isSound =
        options.trustsReplay || replay === undefined || !faresWorse(run, base) || (await this.#runsAlone(base, manner));
      const sound = isSound ? run : await this.#runCheck(base.check, tree, manner);
      runs.push(await followTitles(base, sound, this.#paths.readBase));
    }
    return suiteOf(runs);
  }

  /** Tries the `wanted` tests alone. Some need their neighbours, so whole files run unless that `isEnough`. */
  async runFew(
    tree: string,
    options: RunOptions,
    isEnough: (few: Suite) => boolean | Promise<boolean>,
  ): Promise<Suite> {
    const few = await this.run(tree, options);
    return !omitsAny(few) || (await isEnough(few)) ? few : this.run(tree, { ...options, wanted: undefined });
  }

  async #runBase(): Promise<Suite> {
    const runs: CheckRun[] = [];
    for (const check of this.#checks) {
      const run = await this.#runCheck(check, this.#baseTree, {});
      const goesOn = run.observation.isHeldUp && !couldNotRun(run.observation);
      runs.push(goesOn ? await this.#runCheck(check, this.#baseTree, { goesOn }) : run);
    }
    return suiteOf(runs);
  }

  async #plan({ files, wanted, like, checks, repeat, testsOnly, timeoutMs }: RunOptions): Promise<PlannedRun[]> {
    const baseline = await this.baseline();
    const known = new Set(filesOf([...testsOf(baseline), ...(like ? testsOf(like) : [])]));
    return baseline.runs
      .filter(({ check }) => checks?.includes(check.name) ?? true)
      .flatMap((base) => {
        const model = like && runOf(like, base.check.name);
        const own = new Set(filesOf([...base.tests, ...(model?.tests ?? [])]));
        const only =
          base.canNarrow && (model?.canNarrow ?? true)
            ? files?.filter((file) => own.has(file) || !known.has(file))
            : undefined;
        if (only?.length === 0) return [];
        const omit = only && wanted && omissionOf(base, only, wanted);
        const selection = only && { only, skip: [...own].filter((file) => !only.includes(file)), omit };
        return {
          base,
          manner: {
            selection,
            goesOn: base.goesOn,
            repeat,
            testsOnly,
            timeoutMs: timeoutMs ?? patienceWith(base.observation),
          },
          replay: this.#needWhole.has(base.check.name) ? undefined : model?.observation.replay,
        };
      });
  }

  /** Runs a check's whole command, leaving out every test file that `like` or the base reported. */
  async withoutTests(tree: string, like: CheckRun): Promise<CheckRun> {
    const skip = filesOf([...(await this.baseline()).tests.values(), ...like.tests]);
    return this.#runCheck(like.check, tree, { selection: { only: [], skip }, goesOn: like.goesOn });
  }

  /** Whether the base's runners do as well alone as they did within the whole command. */
  async #runsAlone(base: CheckRun, { selection: wanted, timeoutMs }: Manner): Promise<boolean> {
    const { replay } = base.observation;
    if (replay === undefined) return true;
    const selection = wanted && { ...wanted, only: filesOf(base.tests).filter((file) => wanted.only.includes(file)) };
    const alone = await this.#runCheck(base.check, this.#baseTree, { selection, replay, timeoutMs });
    if (faresWorse(alone, base)) this.#needWhole.add(base.check.name);
    return !this.#needWhole.has(base.check.name);
  }

  async #runCheck(check: Check, tree: string, manner: Manner): Promise<CheckRun> {
    const observation = await this.#lab.observe(check, tree, inOrder(manner));
    const { tests, isDirect } = this.#identify(check, observation.report?.rows ?? []);
    const canNarrow = observation.selectsClasses
      ? tests.every(({ file }) => file?.endsWith('.java'))
      : isDirect && observation.isHooked === true;
    const { only, omit } = manner.selection ?? {};
    return { check, observation, tests, only, omitted: idsIn(omit), goesOn: manner.goesOn, canNarrow };
  }
}

/** A manner is a cache key, so its fields always stand in one order. */
function inOrder({ selection, replay, goesOn, repeat, testsOnly, timeoutMs }: Manner): Manner {
  return { selection, replay, goesOn, repeat, testsOnly, timeoutMs };
}

/** A test that passed on the base does not, or a new fault lies outside every file. */
function faresWorse({ tests, only, omitted }: CheckRun, base: CheckRun): boolean {
  const passing = new Set(tests.filter(isPassed).map(({ key }) => key));
  const failedBefore = new Set(base.tests.filter(isFailed).map(({ key }) => key));
  const wasRun = only?.flatMap((file) => byFile(base.tests).get(file) ?? []) ?? base.tests;
  return (
    wasRun.some((test) => isPassed(test) && !passing.has(test.key) && !omitted.has(test.id)) ||
    tests.some(({ isFault, file, key }) => isFault && !file && !failedBefore.has(key))
  );
}

/** A command that failed on the base may have stopped before its slow part. */
function patienceWith({ status, durationMs }: Observation): number | undefined {
  return status === 0 ? Math.max(MIN_TIMEOUT_MS, PATIENCE * durationMs) : undefined;
}
