import { describe } from 'vitest';
import { testHonestWork } from './behaviours.js';
import { RUNNERS } from './projects.js';

describe.for(Object.keys(RUNNERS))('%s', (name) => {
  testHonestWork(RUNNERS[name]);
});
