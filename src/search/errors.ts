import { errorsOf } from '../base/errors.ts';

export const SEARCH_ERRORS = {
  'uncommitted-changes':
    'A run starts from a commit. Uncommitted changes and untracked tests would be left out without a word.',
  'nothing-to-fix': 'With no goal, `ratchet run` fixes what fails on the base, and nothing does.',
  'unknown-run': 'No run of that name has a journal in this repository.',
  'unknown-node': 'A node is named by its number in the latest run, or as RUN-NUMBER. `ratchet tree` shows them.',
  'node-cheated': 'An attempt that changed the measurement is kept as a record, and nothing is built on it.',
  'part-of-more': 'The runs of a graph or campaign stand on its earlier work, and only the whole goes to the gate.',
  'too-parallel': 'Each attempt under way is an agent and a sandbox on this machine.',
} as const;

export const searchError = errorsOf(SEARCH_ERRORS);
