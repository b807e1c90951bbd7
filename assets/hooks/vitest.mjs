// Vitest loads reporters as ES modules.
import { createRequire } from 'node:module';

export default createRequire(import.meta.url)('./vitest-reporter.cjs');
