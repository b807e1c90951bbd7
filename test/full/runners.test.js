import { describe } from 'vitest';
import { testHardCases } from '../runners/behaviours.js';
import { RUNNERS } from '../runners/projects.js';

describe.for(Object.keys(RUNNERS))('%s', (name) => {
  testHardCases(RUNNERS[name]);
});
