import { errorsOf } from '../../base/errors.ts';

export const PLAN_ERRORS = {
  'plan-invalid': 'A file in plan/ cannot be read as a plan: YAML between two `---` lines, then Markdown.',
  'plan-duplicate': 'A plan’s name is its identity, so no two files in plan/ and plan/done/ may share one.',
  'plan-unknown-blocker':
    '`blocked_by` names plans, by name, number or file name. Each entry must match exactly one committed plan.',
  'plan-cycle': 'Plans wait for each other in a circle, so none of them could ever start.',
} as const;

export const planError = errorsOf(PLAN_ERRORS);
