import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const MINUTE_MS = 60_000;
const limits = (minutes) => ({ testTimeout: minutes * MINUTE_MS, hookTimeout: minutes * MINUTE_MS });

export default defineConfig({
  test: {
    // One more than the cores, since many tests wait for a lease or a server.
    maxWorkers: availableParallelism() + 1,
    projects: [
      { test: { name: 'quick', include: ['test/**/*.test.js'], exclude: ['test/full/**'], ...limits(2) } },
      { test: { name: 'full', include: ['test/full/**/*.test.js'], ...limits(10) } },
    ],
  },
});
