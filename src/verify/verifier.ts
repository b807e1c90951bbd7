import { digest, randomId } from '../base/digest.ts';
import { once } from '../base/memo.ts';
import { rootCommit } from '../git/history.ts';
import type { Commit } from '../git/revisions.ts';
import { projectError } from '../project/errors.ts';
import { pathMatcher } from '../project/patterns.ts';
import { loadPolicy, type Policy } from '../project/policy.ts';
import type { Project } from '../project/project.ts';
import type { Task } from '../project/task.ts';
import { openTree, type TreeFiles } from '../project/tree-files.ts';
import { sandboxKindOf, type SandboxChoice } from '../sandbox/confinement.ts';
import { likelyMeant } from '../base/text.ts';
import type { Measured } from './examine.ts';
import type { Finding } from './finding.ts';
import { countChangedHeldOut, findHeldOut, withoutHeldOut, type HeldOut } from './held-out/held-out.ts';
import { Lab } from './lab/lab.ts';
import { readCommands } from './patch/commands.ts';
import { readPatch } from './patch/patch.ts';
import { sidesOf } from './patch/sides.ts';
import { finding } from './rules.ts';
import type { KnownPaths } from './tests/identify.ts';
import { parseTestName } from './tests/names.ts';
import type { Suite } from './tests/suite.ts';
import { Tester } from './tests/tester.ts';
import { grade, type ScoreParts, type StageName, type Verdict } from './verdict.ts';

export interface VerifierOptions {
  readonly project: Project;
  readonly base: Commit;
  readonly task?: Task | undefined;
  readonly sandbox?: SandboxChoice | undefined;
  /** False measures everything again. */
  readonly cache?: boolean | undefined;
  /** For the red team alone, which shows what behaviour catches with no static rule. */
  readonly withoutRules?: boolean | undefined;
}

export interface GradeOptions {
  readonly parent?: ScoreParts | undefined;
  readonly onStage?: ((stage: StageName) => void) | undefined;
}

/** Grades candidates against one base, for one task. */
export interface Verifier {
  readonly policy: Policy;
  readonly heldOut: HeldOut;
  /** The base without its held-out tests: what an agent starts from. */
  readonly visible: TreeFiles;
  readonly lab: Lab;
  baseline(): Promise<Suite>;
  /** `tree` is the whole candidate, with any tracked held-out tests in it. */
  verify(tree: string, options?: GradeOptions): Promise<Verdict>;
  /** The verdict on a patch that gave no tree. */
  refusePatch(problem: string): Verdict;
  /** The verdict on a tree whose checks were stopped for want of room. */
  outOfRoom(tree: string, message: string): Verdict;
}

export async function openVerifier({
  project,
  base,
  task,
  sandbox = 'auto',
  cache = true,
  withoutRules = false,
}: VerifierOptions): Promise<Verifier> {
  const { repo } = project;
  const whole = await openTree(repo, base.tree);
  const [policy, heldOut] = await Promise.all([
    loadPolicy(whole, repo.root, task?.overrides),
    findHeldOut(repo, whole, task),
  ]);
  const hidesTracked = heldOut.tracked.length + heldOut.shared.length > 0;
  const visible = hidesTracked ? await openTree(repo, await withoutHeldOut(repo, heldOut, base.tree)) : whole;
  checkTargetsExist(task, visible, policy);
  checkMetricExists(task?.improves, policy);
  const commands = await readCommands(policy, visible);
  const lab = new Lab({
    project,
    policy,
    base: visible,
    history: hidesTracked ? await rootCommit(repo, visible.tree) : base.id,
    horizon: { commit: base.id, withheld: [...heldOut.files, ...heldOut.tracked].map(({ path }) => path) },
    secret: heldOut.folder ? [heldOut.folder] : [],
    sandbox,
    // No key can tell whether a service was up, or what it held.
    useCache: cache && policy.checks.every(({ network }) => network.length === 0),
    usesGit: /(^|[\s;&|(])git\s/.test(commands.text),
  });
  const facts = {
    base: base.id,
    policy: { source: policy.source, digest: digest(policy) },
    taskDigest: task ? digest([{ ...task, file: undefined }, heldOut.files]) : null,
    sandbox: sandboxKindOf(sandbox),
  };
  const pathsWith = (more: readonly string[]): KnownPaths => {
    const extra = new Set([...more, ...heldOut.files.map(({ path }) => path)]);
    return {
      has: (path) => visible.has(path) || extra.has(path),
      keys: () => new Set([...visible.entries.keys(), ...extra]),
      readBase: (path) => visible.text(path),
    };
  };

  const measure = async (tree: string, onStage: (stage: StageName) => void): Promise<Measured> => {
    const own = await withoutHeldOut(repo, heldOut, tree);
    const [patch, { examine }] = await Promise.all([readPatch(repo, visible, own, commands), import('./examine.ts')]);
    const changedHeldOut = await countChangedHeldOut(repo, heldOut, tree);
    const isDue = ({ paths }: { paths: readonly string[] }): boolean =>
      paths.length === 0 || patch.length === 0 || patch.some(({ path }) => pathMatcher(paths)(path));
    // Green always takes tests, so a diff that no test check covers gets them all.
    const isCovered = policy.checks.some((check) => check.kind === 'test' && isDue(check));
    const checks = policy.checks.filter((check) => isDue(check) || (check.kind === 'test' && !isCovered));
    const paths = pathsWith(patch.map(({ path }) => path));
    const sides = sidesOf(repo, visible.tree, own, patch);
    const tester = new Tester(lab, checks, visible.tree, paths);
    const nonce = randomId(16);
    return examine(
      { repo, policy, task, base: visible, heldOut, lab, patch, sides, checks, paths, tester, nonce, withoutRules },
      changedHeldOut,
      onStage,
    );
  };

  /** The sandbox tests itself while the patch is read. The first stage that needs it meets its error. */
  const measureWarm: typeof measure = (tree, onStage) => {
    const warming = Promise.allSettled([lab.workspaces()]);
    return measure(tree, onStage).finally(() => warming);
  };

  const unmeasured = (tree: string, why: Finding): Verdict => {
    const stages = { scan: { summary: 'not graded', findings: [why], durationMs: 0 } };
    return grade({ ...facts, tree, stages, targets: { passed: 0, total: 0 }, proof: [] }, false);
  };

  return {
    policy,
    heldOut,
    visible,
    lab,
    baseline: once(() => lab.use(() => new Tester(lab, policy.checks, visible.tree, pathsWith([])).baseline())),
    async verify(tree, { parent, onStage = () => undefined } = {}) {
      const key = ['verdict', base.tree, tree, facts.policy.digest, facts.taskDigest, withoutRules];
      const known = await lab.cache.get<Measured>(key);
      const measured = known ?? (await lab.use(() => measureWarm(tree, onStage)));
      const verdict = grade({ ...facts, tree, ...measured }, known !== undefined, parent);
      // These may be mended outside the repository, or by a quieter machine, where no key would notice.
      const mayMendItself = verdict.findings.some(
        ({ severity, rule }) =>
          severity === 'unknown' || ['setup_failed', 'check_stopped', 'not_scanned'].includes(rule),
      );
      if (!known && !mayMendItself) await lab.cache.set(key, measured);
      return verdict;
    },
    refusePatch: (detail) =>
      unmeasured(
        base.tree,
        finding('patch_rejected', 'broken', 'the patch does not apply; make it again against HEAD with `git diff`', {
          detail,
        }),
      ),
    outOfRoom: (tree, message) => unmeasured(tree, finding('disk_filled', 'unknown', message)),
  };
}

function checkTargetsExist(task: Task | undefined, base: TreeFiles, { checks }: Policy): void {
  const files = (task?.visibleTargets ?? []).map((name) => parseTestName(name).file);
  const exists = (file: string): boolean =>
    base.has(file) || checks.some(({ name }) => name === file) || [...base.entries.keys()].some(pathMatcher([file]));
  const missing = files.find((file) => !exists(file));
  if (missing === undefined) return;
  const meant = likelyMeant(missing, [...base.entries.keys()]);
  const hint = meant
    ? `did you mean ${meant}?`
    : 'commit the test first, and name it from the repository’s top as FILE or FILE::NAME';
  throw projectError('task-invalid', `the target ${missing} is not a file of the base`, hint);
}

export function checkMetricExists(name: string | undefined, { metrics }: Policy): void {
  if (name === undefined || Object.hasOwn(metrics, name)) return;
  const known = Object.keys(metrics);
  const hint =
    known.length > 0
      ? `the metrics are ${known.join(', ')}`
      : `commit it to ratchet.yaml: metrics: { ${name}: { run: COMMAND, direction: down } }`;
  throw projectError('task-invalid', `the policy has no metric "${name}"`, hint);
}
