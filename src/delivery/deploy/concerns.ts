import { posix } from 'node:path';
import { pathMatcher } from '../../project/patterns.ts';
import { POLICY_FILE } from '../../project/policy.ts';
import type { DeploySettings, DeploySetting } from '../../project/sections/deploy.ts';
import { isManifest } from '../../project/stacks/index.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import type { RunResult } from '../../search/result.ts';
import { roleByPath } from '../../verify/roles.ts';
import { PLAN_FOLDER } from '../plans/plan.ts';
import { testsFoundAt } from './found-tests.ts';
import { reachOf } from './reach.ts';

/** These say what Ratchet does next, or run with the forge's own credentials once they are merged. */
const steers = pathMatcher([
  POLICY_FILE,
  '.ratchet',
  PLAN_FOLDER,
  '.github',
  '.gitea',
  '.forgejo',
  '**/CODEOWNERS',
  '**/azure-pipelines*.{yml,yaml}',
]);

const PRODUCT = /(^|\/)(src|lib|app)\/|^(internal|pkg)\/|^(index|main|cli|app|server)\.\w+$/;
/** Tools find these by themselves, and follow them from one to the next. */
const INFRASTRUCTURE =
  /^(infra(structure)?|deploy(ments?)?|(dev)?ops|terraform|cdk|k8s|kubernetes|helm|charts|ansible)\/|\.(tf|tfvars|bicep)$/;
const MIGRATIONS = /(^|\/)(migrations?|migrate|alembic)\//;
const SETTINGS = /\.(ya?ml|toml|config\.[cm]?[jt]s)$|(^|[/.])Dockerfile(\.\w+)?$/;

export const HIGH_RISK = 'the item is high in risk';

/** A change, as the paths that it touches and the files that it leaves. */
export interface Changed {
  readonly paths: readonly string[];
  readonly tree: TreeFiles;
}

/** Why Ratchet may not merge a change on its own word. Each reads the same on any base. */
export async function concernsOf(
  { outcome, verdict, review }: Pick<RunResult, 'outcome' | 'verdict' | 'review'>,
  change: Changed,
  { steps = {}, deploy }: DeploySettings,
): Promise<string[]> {
  const { paths } = change;
  const findings = (verdict?.findings ?? []).filter(({ severity }) => severity !== 'note');
  const judged = [
    ...findings.map(
      ({ rule, file, test }) => `the verdict is ${outcome}: ${[rule, test ?? file].filter(Boolean).join(' in ')}`,
    ),
    ...(review?.blocking.length ? ['the reviewing agent holds it back'] : []),
  ];
  // What `local_run` starts is the app itself.
  const { local_run: _app, ...judges } = steps;
  const all: DeploySetting[] = [deploy ?? {}, ...Object.values(judges).map((step) => step ?? {})];
  const isScript = await scriptsOf(commandsOf(all), change);
  const isTrusted = await trustedBy(commandsOf(all.filter(({ env, mounts }) => env?.length || mounts?.length)), change);
  const isRisky = deploy?.high_risk_paths?.length ? pathMatcher(deploy.high_risk_paths) : () => false;
  return [
    ...new Set(judged.length === 0 && outcome !== 'green' ? [`the verdict is ${outcome}`] : judged),
    ...paths.filter(steers).map((path) => `it changes ${path}, which steers Ratchet or the forge`),
    ...paths
      .filter((path) => isScript(path) || isTrusted(path))
      .map((path) => `it changes ${path}, which tests or deploys it`),
    ...paths.filter(isRisky).map((path) => `it changes ${path}, which is high in risk`),
  ];
}

function commandsOf(settings: readonly DeploySetting[]): string[] {
  return settings.flatMap(({ run, observe }) => [run ?? [], observe ?? []].flat());
}

/** The scripts that judge or deploy the work. The product and its tests, which those run in turn, are the work. */
async function scriptsOf(commands: readonly string[], { tree, paths }: Changed): Promise<(path: string) => boolean> {
  const toolFolderOf = toolFoldersIn(tree);
  const isProduct = (path: string): boolean =>
    PRODUCT.test(path) || tree.entries.has(`${path.split('/')[0]}/__init__.py`);
  const isScript = (path: string, caller: string | undefined): boolean =>
    caller === undefined ||
    /\.(ba|z)?sh$|(^|\/)package\.json$/.test(path) ||
    (roleByPath(path) !== 'test' && (!isProduct(path) || path.startsWith(`${toolFolderOf(caller)}/`)));
  const { files } = await reachOf(commands, tree, paths, isScript);
  return (path) => files.has(path);
}

/**
 * Where commands get credentials, all that they run counts, the product too. So does what no reading can follow: the
 * files beside a script, the settings of a tool, and the migrations and tests that it finds.
 */
async function trustedBy(commands: readonly string[], { tree, paths }: Changed): Promise<(path: string) => boolean> {
  if (commands.length === 0) return () => false;
  const { files, started, places, programs } = await reachOf(commands, tree, paths, () => true);
  const folders = [...started].map(toolFoldersIn(tree)).filter((folder) => folder !== undefined);
  const isSettings = (path: string): boolean => {
    const [, tool = ''] = /^\.?([\w-]+?)(?:rc|file)?(?:\.config\.\w+|\.jsonc?)?$/.exec(posix.basename(path)) ?? [];
    const isNear = places.has(path) || places.has(posix.dirname(path));
    return INFRASTRUCTURE.test(path) || (isNear && (SETTINGS.test(path) || programs.has(tool.toLowerCase())));
  };
  const migrates = [...places].some((word) => /migrat|alembic/i.test(word));
  const isFoundTest = testsFoundAt(places, [...tree.entries.keys()]);
  return (path) =>
    files.has(path) ||
    isFoundTest(path) ||
    folders.some((folder) => path.startsWith(`${folder}/`)) ||
    isSettings(path) ||
    (migrates && MIGRATIONS.test(path));
}

/** Gives the folder of a script, unless the script lies among the product or at the top of a package. */
function toolFoldersIn(tree: TreeFiles): (path: string) => string | undefined {
  const tops = new Set(['.', ...[...tree.entries.keys()].filter(isManifest).map((path) => posix.dirname(path))]);
  return (path) => {
    const folder = posix.dirname(path);
    const isTools = /^(scripts|tools)\//.test(path) || INFRASTRUCTURE.test(path);
    return PRODUCT.test(path) || (tops.has(folder) && !isTools) ? undefined : folder;
  };
}
