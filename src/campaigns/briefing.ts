import { list } from '../base/markdown.ts';
import { firstLine } from '../base/text.ts';
import type { Policy } from '../project/policy.ts';
import type { TaskFile } from '../project/task.ts';
import type { TreeFiles } from '../project/tree-files.ts';
import { loadPrompt, quoted } from '../search/prompts.ts';
import type { Section } from '../search/state.ts';
import { describePass, readLogbook } from './logbook.ts';
import type { Campaign, Pass } from './state.ts';
import { axisName } from './store.ts';

const BRIEFED_PASSES = 10;

/** Passes and the offer share it, so that a person's reason for rejecting a campaign reaches the next one. */
export function taskIdOf(axis: string): string {
  return `improve-${axisName(axis)}`;
}

export function passTask({ axis, metric, scope, passes }: Campaign): TaskFile {
  const [title = '', ...rest] = axis.trim().split('\n');
  return {
    statement: [`${title} (pass ${passes.length + 1})`, ...rest].join('\n'),
    task_id: taskIdOf(axis),
    proof: 'none',
    silencing: 'refused',
    improves: metric,
    allowed_paths: scope,
  };
}

/** What a pass is told besides its task. `tip` is the last banked commit. */
export async function passContext(campaign: Campaign, tip: TreeFiles, policy: Policy): Promise<Section[]> {
  const { passes, metric, axis } = campaign;
  const { blocking = [], advisory = [] } = passes.at(-1)?.review ?? {};
  const sections: Section[] = [
    { title: 'This is one pass of a campaign', text: await loadPrompt(tip, 'improve') },
    { title: 'Metrics', text: list(describeMetrics(campaign, policy)) },
    { title: 'The logbook of earlier campaigns', text: (await readLogbook(tip, axis)).map(quoted).join('\n\n') },
    { title: 'Earlier passes', text: list(passes.slice(-BRIEFED_PASSES).map((pass) => recall(pass, metric))) },
    { title: 'A reviewing agent said this of the last pass', text: list([...blocking, ...advisory]) },
    { title: 'Before you finish', text: await loadPrompt(tip, 'lesson') },
  ];
  return sections.filter(({ text }) => text !== '');
}

function describeMetrics({ progress, metric, target }: Campaign, { metrics }: Policy): string[] {
  return Object.entries(progress).map(([name, { candidate, direction }]) => {
    const aim = target === undefined ? '' : `, in the end to ${target}`;
    const demand = name === metric ? `must go ${direction}${aim}` : 'must not get worse';
    return `${name} is ${candidate}, and ${demand}. It is measured by: ${metrics[name]?.run}`;
  });
}

function recall(pass: Pass, metric: string | undefined): string {
  return [
    pass.commit ? `Banked. ${describePass(pass, metric)}` : `Thrown away. Pass ${pass.number}`,
    ...pass.refusals.map(({ file, message }) => `Refused: ${file ? `${file}: ` : ''}${firstLine(message)}`),
    ...(pass.lesson ? [`Lesson: ${firstLine(pass.lesson, 500)}`] : []),
  ].join('\n');
}
