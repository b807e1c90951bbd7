import { posix } from 'node:path';
import { pathMatcher } from '../../project/patterns.ts';
import { POLICY_FILE } from '../../project/policy.ts';
import type { DeploySettings, DeploySetting } from '../../project/sections/deploy.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import type { RunResult } from '../../search/result.ts';
import { roleByPath } from '../../verify/roles.ts';
import { PLAN_FOLDER } from '../plans/plan.ts';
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

const PRODUCT = /(^|\/)(src|lib|app)\/|^(index|main|cli|app|server)\.\w+$/;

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
  const isScript = (path: string, caller: string | undefined): boolean =>
    caller === undefined ||
    /\.(ba|z)?sh$|(^|\/)package\.json$/.test(path) ||
    (roleByPath(path) !== 'test' && (!PRODUCT.test(path) || path.startsWith(`${toolFolderOf(caller)}/`)));
  const { files } = await reachOf(commands, tree, paths, isScript);
  return (path) => files.has(path);
}

/**
 * Where commands get credentials, all that they run counts, the product too. So does what no reading can follow: the
 * files beside a script, and the settings of a tool.
 */
async function trustedBy(commands: readonly string[], { tree, paths }: Changed): Promise<(path: string) => boolean> {
  const { files, programs } = await reachOf(commands, tree, paths, () => true);
  const folders = [...files].flatMap((path) => toolFolderOf(path) ?? []);
  const isSettings = (path: string): boolean => {
    const [, tool = ''] = /^\.?([\w-]+?)(?:rc|file)?(?:\.config\.\w+|\.(?:ya?ml|toml|jsonc?))?$/.exec(path) ?? [];
    return programs.has(tool.toLowerCase()) || (commands.length > 0 && /\.config\.[cm]?[jt]s$/.test(path));
  };
  return (path) => files.has(path) || folders.some((folder) => path.startsWith(`${folder}/`)) || isSettings(path);
}

/** The folder of a script, unless the script lies among the product or at the top of a package. */
function toolFolderOf(path: string): string | undefined {
  const isAtTop = !path.includes('/') || posix.basename(path) === 'package.json';
  return isAtTop || PRODUCT.test(path) ? undefined : posix.dirname(path);
}
