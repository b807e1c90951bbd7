import { defineConfig } from 'vitest/config';

const MINUTE_MS = 60_000;
const limits = (minutes) => ({ testTimeout: minutes * MINUTE_MS, hookTimeout: minutes * MINUTE_MS });

export default defineConfig({
  test: {
    // Most tests wait on child processes, so one worker per core leaves nothing idle.
    maxWorkers: '100%',
    projects: [
      { test: { name: 'quick', include: ['test/**/*.test.js'], exclude: ['test/full/**'], ...limits(2) } },
      { test: { name: 'full', include: ['test/full/**/*.test.js'], ...limits(10) } },
    ],
  },
});
