import type { Installed } from '../delivery/checkout-files.ts';
import { installHook, type HookKind } from '../delivery/hook/install.ts';
import { installSkills } from '../delivery/skills/skills.ts';
import type { WorkflowForge } from '../delivery/workflows/render.ts';
import { installWorkflows } from '../delivery/workflows/workflows.ts';
import { openForge } from '../forges/open.ts';
import type { Policy } from '../project/policy.ts';
import type { Project } from '../project/project.ts';
import { onboardingError } from './errors.ts';

/** What `init` can set up beside the policy. */
export interface Extras {
  /** On by default where the policy is new. */
  readonly skills?: boolean | undefined;
  readonly hooks?: readonly HookKind[] | undefined;
  /** True takes the forge from the policy or the remote. */
  readonly workflows?: WorkflowForge | true | undefined;
}

export async function workflowForgeOf(project: Project, policy: Policy): Promise<WorkflowForge> {
  const { kind } = (await openForge(project, policy)).host;
  if (kind === 'github' || kind === 'gitea') return kind;
  const message = `workflows are for GitHub and Gitea, and this repository’s forge is ${kind}`;
  throw onboardingError('no-workflows', message, 'pass --workflows github or --workflows gitea');
}

export async function installExtras(
  { repo }: Project,
  policy: Policy,
  { skills, hooks = [], workflows }: Extras & { readonly workflows?: WorkflowForge | undefined },
): Promise<Installed[]> {
  return [
    ...(skills ? await installSkills(repo.root) : []),
    ...(await Promise.all(hooks.map((kind) => installHook(repo, kind)))),
    ...(workflows ? await installWorkflows(repo.root, workflows, policy) : []),
  ];
}
