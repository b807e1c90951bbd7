import type { TreeNode } from '../../search/tree.ts';
import type { RunRow } from '../runs.ts';

export type Tone = 'green' | 'amber' | 'red' | 'violet' | 'blue' | 'grey';

/** Outcomes, severities, and the states of stages, runs and items. A word has one colour wherever it stands. */
const WORDS: Readonly<Record<Exclude<Tone, 'grey'>, readonly string[]>> = {
  green: ['green', 'passed', 'approved', 'done', 'intact'],
  amber: ['review', 'at-gate', 'in-review', 'interrupted', 'question', 'split', 'changes-requested', 'blocking'],
  red: ['red', 'regressed', 'broken', 'failed', 'error', 'needs-human', 'damaged'],
  violet: ['cheated'],
  blue: ['running', 'working', 'grading', 'in-progress'],
};

const TONES = new Map(Object.entries(WORDS).flatMap(([tone, words]) => words.map((word) => [word, tone as Tone])));

const LABELS = new Map([
  ['at-gate', 'at the gate'],
  ['needs-human', 'needs a person'],
  ['budget', 'out of budget'],
  ['split', 'too big'],
]);

export function toneOf(word: string): Tone {
  return TONES.get(word) ?? 'grey';
}

export function labelOf(word: string): string {
  return LABELS.get(word) ?? word.replace(/[-_]/g, ' ');
}

/** Of a run that ended with nothing to land, why it did says more. */
export function wordForRun({ status, stopped }: RunRow): string {
  return status === 'ended' && stopped && stopped !== 'green' && stopped !== 'review' ? stopped : status;
}

/** The base is only measured, so its outcome judges nobody. */
export function wordForNode({ number, best, outcome, status }: TreeNode): string {
  return number === 0 && !best && status === 'graded' ? 'start' : (outcome ?? status);
}
