import { stringify } from 'yaml';
import { firstLine } from '../../base/text.ts';
import { CRITERIA_HEADING } from './criteria.ts';
import { PLAN_FOLDER, numberOf, planNameOf, type Level } from './plan.ts';

export interface PlanProposal {
  readonly title: string;
  readonly body?: string | undefined;
  /** Without any, and none in the body, the plan is a draft. */
  readonly criteria?: readonly string[] | undefined;
  readonly priority?: Level | undefined;
  readonly blockedBy?: readonly string[] | undefined;
  readonly labels?: readonly string[] | undefined;
}

export interface NewPlan {
  readonly name: string;
  readonly file: string;
  readonly text: string;
}

/** A new plan's name and text, numbered after the plans among `paths`, such as `tree.entries.keys()`. */
export function composePlan(proposal: PlanProposal, paths: Iterable<string>): NewPlan {
  let highest = 0;
  for (const path of paths) highest = Math.max(highest, numberOf(planNameOf(path) ?? '') ?? 0);
  const title = firstLine(proposal.title, 120);
  const name = `${String(highest + 1).padStart(4, '0')}-${slugOf(title)}`;
  const { priority = 'medium', blockedBy = [], labels = [], criteria = [] } = proposal;
  const keys = {
    title,
    priority,
    blocked_by: blockedBy.length > 0 ? blockedBy : undefined,
    labels: labels.length > 0 ? labels : undefined,
  };
  const checklist = criteria.map((criterion) => `- [ ] ${criterion.trim().replace(/\s+/g, ' ')}`).join('\n');
  const parts = [
    `---\n${stringify(keys, { lineWidth: 0 })}---`,
    proposal.body?.trim(),
    checklist && `## ${CRITERIA_HEADING}\n\n${checklist}`,
  ];
  return { name, file: `${PLAN_FOLDER}/${name}.md`, text: `${parts.filter(Boolean).join('\n\n')}\n` };
}

function slugOf(title: string): string {
  const plain = title.normalize('NFKD').replace(/\p{M}|['’]/gu, '');
  const words = plain.toLowerCase().match(/[a-z\d]+/g) ?? ['plan'];
  return words.slice(0, 6).join('-').slice(0, 48).replace(/-$/, '');
}
