import { posix } from 'node:path';
import { pathMatcher } from '../../project/patterns.ts';
import { POLICY_FILE } from '../../project/policy.ts';
import type { DeploySettings } from '../../project/sections/deploy.ts';
import { programsIn } from '../../sandbox/toolchains.ts';
import type { RunResult } from '../../search/result.ts';
import { PLAN_FOLDER } from '../plans/plan.ts';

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

export const HIGH_RISK = 'the item is high in risk';

/** Why Ratchet may not merge a change on its own word. Each reads the same on any base. */
export function concernsOf(
  { outcome, verdict, review }: Pick<RunResult, 'outcome' | 'verdict' | 'review'>,
  paths: readonly string[],
  { steps = {}, deploy }: DeploySettings,
): string[] {
  const findings = (verdict?.findings ?? []).filter(({ severity }) => severity !== 'note');
  const judged = [
    ...findings.map(
      ({ rule, file, test }) => `the verdict is ${outcome}: ${[rule, test ?? file].filter(Boolean).join(' in ')}`,
    ),
    ...(review?.blocking.length ? ['the reviewing agent holds it back'] : []),
  ];
  // What `local_run` starts is the app itself.
  const { local_run: _app, ...judges } = steps;
  const commands = [deploy?.run, deploy?.observe, ...Object.values(judges).map((step) => step?.run)].join('\n');
  // `node --check FILE` only reads that file.
  const scripts = new Set(
    programsIn(commands.replace(/\bnode +--check +\S+/g, 'true'), () => true).map((path) => posix.normalize(path)),
  );
  const isRisky = deploy?.high_risk_paths?.length ? pathMatcher(deploy.high_risk_paths) : () => false;
  return [
    ...new Set(judged.length === 0 && outcome !== 'green' ? [`the verdict is ${outcome}`] : judged),
    ...paths.filter(steers).map((path) => `it changes ${path}, which steers Ratchet or the forge`),
    ...paths.filter((path) => scripts.has(path)).map((path) => `it changes ${path}, which tests or deploys it`),
    ...paths.filter(isRisky).map((path) => `it changes ${path}, which is high in risk`),
  ];
}
