import { firstLine } from '../../../base/text.ts';
import { pathMatcher } from '../../../project/patterns.ts';
import type { DeploySettings, StepName } from '../../../project/sections/deploy.ts';
import type { StepResult } from '../../../receipts/evidence.ts';

export const BEFORE_MERGE: readonly StepName[] = ['static', 'unit', 'integration', 'local_run'];
export const AFTER_DEPLOY: readonly StepName[] = ['health', 'smoke', 'end_to_end', 'visual'];
export const OPTIONAL: readonly StepName[] = ['integration', 'local_run', 'end_to_end', 'visual'];

/** What the agent said of the optional steps. */
export type Choices = Readonly<Partial<Record<StepName, { readonly isSkip: boolean; readonly reason: string }>>>;

export function noteName(step: StepName): string {
  return `step-${step.replaceAll('_', '-')}`;
}

/** Reads notes that start with `run` or `skip`. Any other note is no decision. */
export function choicesIn(notes: Readonly<Record<string, string>>): Choices {
  const byName = new Map(Object.entries(notes).map(([name, text]) => [name.replaceAll('_', '-'), text]));
  const choices = OPTIONAL.flatMap((step) => {
    const [, word, reason = ''] =
      /^[\s#*`]*(run|skip)\b[\s*`:,.–—-]*([^]*)$/i.exec(byName.get(noteName(step)) ?? '') ?? [];
    return word ? [[step, { isSkip: word.toLowerCase() === 'skip', reason: firstLine(reason) }] as const] : [];
  });
  return Object.fromEntries(choices);
}

export interface Change {
  readonly paths: readonly string[];
  readonly choices: Choices;
  readonly isHighRisk: boolean;
}

/** Which of these steps are to run, and why. Those that are have the status `not-run`. */
export function decideSteps(names: readonly StepName[], { steps = {} }: DeploySettings, change: Change): StepResult[] {
  return names.map((name): StepResult => {
    const due = (reason: string): StepResult => ({ name, status: 'not-run', reason });
    const setting = steps[name];
    if (!setting) return { name, status: 'not-configured', reason: '' };
    if (!OPTIONAL.includes(name)) return due('always runs');
    const forcing = setting.paths?.length ? change.paths.find(pathMatcher(setting.paths)) : undefined;
    if (forcing !== undefined) return due(`forced by a change to ${forcing}`);
    if (change.isHighRisk) return due('forced by the item’s high risk');
    const choice = change.choices[name];
    if (!choice) return due('the agent made no decision');
    if (!choice.reason) return due('the agent gave no reason');
    return { name, status: choice.isSkip ? 'skipped' : 'not-run', reason: choice.reason, isAgentsWord: true };
  });
}

export function isBad({ status }: StepResult): boolean {
  return status === 'failed' || status === 'unknown';
}
