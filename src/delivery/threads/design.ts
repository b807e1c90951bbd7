import { paragraphs } from '../../base/markdown.ts';
import { commitPrivately } from '../../git/commits.ts';
import { editTree, writeFileEntry } from '../../git/trees.ts';
import { blocksOf } from '../markdown-blocks.ts';
import { outlineOf } from '../plans/criteria.ts';
import { PLAN_FOLDER } from '../plans/plan.ts';
import { composePlan } from '../plans/write.ts';
import type { Claim } from '../state/claim.ts';
import { fenced } from '../markup.ts';

const MAX_DESIGN_LENGTH = 16_000;
const MAX_PLANS = 12;
/** With the design, this fits a comment on every board. */
const MAX_PLANS_LENGTH = 44_000;

/** The design, then each plan, in a fence of its own. What a person reads there is all that `commitPlans` reads. */
export function designText(lead: string, design: string, plans: readonly string[]): string {
  // A plan that was cut short would lack its last criteria.
  const shown = plans.slice(0, MAX_PLANS).filter((_, at) => plans.slice(0, at + 1).join('').length <= MAX_PLANS_LENGTH);
  return paragraphs(
    lead,
    '### Design, in the agent’s words',
    fenced(design, MAX_DESIGN_LENGTH),
    ...shown.flatMap((plan, index) => [`### Plan ${index + 1} of ${shown.length}`, fenced(plan, MAX_PLANS_LENGTH)]),
    plans.length > shown.length && `${plans.length - shown.length} more plans are left out. Ask for fewer.`,
  );
}

/** The design, then its plans. */
export function partsOf(text: string): string[] {
  return blocksOf(text, 'the design').flatMap((token) => (token.type === 'code' ? token.text : []));
}

/** A commit on the default branch that adds an accepted design and its plans, each waiting for the one before. */
export async function commitPlans({ queue, line, order, item }: Claim, accepted: string): Promise<string> {
  const { repo } = queue.project;
  const [design = '', ...parts] = partsOf(accepted);
  const designFile = `${PLAN_FOLDER}/designs/${order.key}.md`;
  const files = new Map([[designFile, `${design}\n`]]);
  let blockedBy: string[] = [];
  for (const part of parts.length > 0 ? parts : ['']) {
    const { heading, criteria } = outlineOf(part, 'a plan of the design');
    const plan = composePlan(
      {
        title: heading || order.title.replace(/^Plans for: /, ''),
        body: paragraphs(
          `Part of the design in \`${designFile}\`, accepted on item ${item.id}.`,
          part.replace(/^# .*\n?/, '').trim(),
        ),
        criteria: criteria.length > 0 ? [] : ['It does what the design says of this part'],
        priority: order.priority,
        blockedBy,
      },
      [...line.files.entries.keys(), ...files.keys()],
    );
    files.set(plan.file, plan.text);
    blockedBy = [plan.name];
  }
  const edits = [...files].map(async ([path, text]) => ({ path, entry: await writeFileEntry(repo, text) }));
  const tree = await editTree(repo, line.base.tree, await Promise.all(edits));
  return commitPrivately(repo, { tree, parents: [line.base.id], message: `${order.title}\n` });
}
