import type { Policy } from '../project/policy.ts';
import type { Project } from '../project/project.ts';
import { forgeError } from './errors.ts';
import type { Forge } from './ports.ts';

/** Makes no request. Keep the result for as long as the process polls: it remembers what it has read. */
export function openForge(project: Project, policy: Policy): Promise<Forge> {
  const message = `no adapter serves ${policy.settings.forge?.kind ?? project.repo.root} yet`;
  return Promise.reject(forgeError('forge-unknown', message, 'update Ratchet'));
}
