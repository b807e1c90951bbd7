import { paragraphs } from '../../base/markdown.ts';
import { composePlan } from '../plans/write.ts';
import type { Claim } from '../state/claim.ts';
import { code, fenced } from '../markup.ts';

const MAX_PROPOSALS = 12;

/** The agent's split as plan files, for a person to commit. */
export function proposalText({ order, line }: Claim, split: string): string {
  const paths = [...line.files.entries.keys()];
  const parts = split.split(/^(?=# \S)/m).filter((part) => part.startsWith('# '));
  const proposals =
    parts.length > 0
      ? parts
      : [...split.matchAll(/^(?:[-*]|\d+[.)]) +(?:\[ \] )?(.+)$/gm)].map(([, title]) => `# ${title}`);
  const plans = proposals.slice(0, MAX_PROPOSALS).map((part) => {
    const [heading = '', ...body] = part.split('\n');
    const { priority, blockedBy } = order;
    const plan = composePlan({ title: heading.slice(2), body: body.join('\n'), priority, blockedBy }, paths);
    paths.push(plan.file);
    return paragraphs(code(plan.file), fenced(plan.text, 4000));
  });
  const lead =
    'The agent finds the task too big, and proposes smaller plans. Commit those that you want in place of this one.';
  return paragraphs(lead, ...(plans.length > 0 ? plans : [fenced(split)]));
}
