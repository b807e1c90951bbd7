import { createRequire } from 'node:module';
import { openReport } from './shared/report.ts';

/** Jest 30 wants paths, and earlier versions want objects. */
export default function filterFiles(files: readonly string[]): { filtered: unknown[] } {
  const { skip } = openReport().plan;
  const { version } = createRequire(require.main?.filename ?? '')('jest/package.json') as { version: string };
  const wanted = files.filter((file) => !skip.includes(file));
  return { filtered: Number.parseInt(version, 10) >= 30 ? wanted : wanted.map((test) => ({ test })) };
}
