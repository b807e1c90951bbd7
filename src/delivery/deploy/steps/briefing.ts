import { list } from '../../../base/markdown.ts';
import type { StepName } from '../../../project/sections/deploy.ts';
import { loadPrompt } from '../../../search/prompts.ts';
import type { Section } from '../../../search/state.ts';
import type { Line } from '../../queue.ts';
import { gateOf } from '../shipment.ts';
import { AFTER_DEPLOY, BEFORE_MERGE, OPTIONAL, noteName } from './decide.ts';
import { describeCommand } from './run.ts';

/** Tells the agent which steps will test its work, and which it may decide on. */
export async function stepSections({ policy, files }: Line): Promise<Section[]> {
  const describe = (name: StepName): string | [] => {
    const setting = policy.settings.steps?.[name];
    if (!setting) return [];
    const forced = setting.paths?.length ? `; a change to ${setting.paths.join(', ')} forces it` : '';
    const when = OPTIONAL.includes(name) ? `decide in \`${noteName(name)}.md\`${forced}` : 'always runs';
    return `${name} (${when}): ${describeCommand(setting)}`;
  };
  const steps = [...BEFORE_MERGE, ...(gateOf(policy) === 'after-deploy' ? AFTER_DEPLOY : [])].flatMap(describe);
  if (steps.length === 0) return [];
  return [{ title: 'Testing steps', text: `${await loadPrompt(files, 'steps')}\n\n${list(steps)}` }];
}
