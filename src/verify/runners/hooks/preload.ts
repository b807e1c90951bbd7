// Loaded into every Node process that a test command starts. It acts where that process runs tests or package scripts.
import { readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { REPORTS_VARIABLE } from '../protocol.ts';
import { STEPS_VARIABLE, type Ledger } from '../steps.ts';
import { interceptAva } from './intercept/ava.ts';
import { interceptJest, interceptMocha, interceptVitest } from './intercept/flags.ts';
import { interceptBorp, interceptNodeTest } from './intercept/node-test.ts';
import { interceptScripts } from './intercept/scripts.ts';
import { interceptTape } from './intercept/tape.ts';
import { REPORT_VARIABLE, openReport, type Report } from './shared/report.ts';

type Intercept = (report: Report, packageRoot: string) => void;

/** Runners by the real path of their script. What comes before the match's group is the package's folder. */
const SCRIPTS: readonly (readonly [runner: string, script: RegExp, Intercept])[] = [
  ['vitest', /\/vitest(\/vitest\.mjs)$/, interceptVitest],
  ['jest', /\/jest(?:-cli)?(\/bin\/jest\.js)$/, interceptJest],
  ['jest', /\/react-scripts(\/scripts\/test\.js)$/, interceptJest],
  ['mocha', /\/mocha(\/bin\/_?mocha(?:\.js)?)$/, interceptMocha],
  ['tape', /\/tape(\/bin\/tape)$/, interceptTape],
  ['node', /\/borp(\/borp\.js)$/, interceptBorp],
  ['ava', /\/ava(\/(?:entrypoints\/)?cli\.m?js)$/, interceptAva],
];

interface Recognised {
  readonly runner: string;
  readonly intercept: (report: Report) => void;
}

function recognise(): Recognised | undefined {
  if (process.execArgv.includes('--test')) return { runner: 'node', intercept: interceptNodeTest };
  const script = mainScript();
  if (script === undefined) return undefined;
  for (const [runner, pattern, intercept] of SCRIPTS) {
    const inPackage = pattern.exec(script)?.[1];
    if (inPackage) return { runner, intercept: (report) => intercept(report, script.slice(0, -inPackage.length)) };
  }
  if (script.includes('/node_modules/')) return undefined;
  // A test file that is run directly, as `node test.js`.
  const imported = /(?:(?:require|import)\(|from)\s*['"](node:test|tape)['"]/.exec(readFileSync(script, 'utf8'))?.[1];
  if (imported === 'node:test') return { runner: 'node', intercept: interceptNodeTest };
  if (imported === undefined) return undefined;
  return {
    runner: 'tape',
    intercept: (report) => interceptTape(report, dirname(createRequire(script).resolve('tape'))),
  };
}

function mainScript(): string | undefined {
  try {
    return realpathSync(require.resolve(process.argv[1] ?? ''));
  } catch {
    // There is no script, as under `node -e`, or Node is about to say that it is missing.
    return undefined;
  }
}

/** Tests that start a runner of their own must not add its results to the report. */
function withdraw(reports: string): void {
  const { env } = process;
  delete env[REPORTS_VARIABLE];
  env['NODE_OPTIONS'] = env['NODE_OPTIONS']?.replace(`--require ${JSON.stringify(__filename)}`, '').trim() ?? '';
  if (env['NODE_OPTIONS'] === '') delete env['NODE_OPTIONS'];
  env['PATH'] = env['PATH']?.replace(`${join(reports, 'bin')}${delimiter}`, '');
}

const reports = process.env[REPORTS_VARIABLE];
const found = reports && isMainThread ? recognise() : undefined;
const ledger = process.env[STEPS_VARIABLE];
if (reports && ledger && !found) interceptScripts(JSON.parse(ledger) as Ledger);
if (reports && found) {
  const file = join(reports, `${Date.now()}-${process.pid}.jsonl`);
  const report = openReport(file);
  const argv = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const { runner, intercept } = found;
  report.write({ type: 'start', runner, argv, cwd: process.cwd(), env: process.env, toolchain: [process.execPath] });
  withdraw(reports);
  process.env[REPORT_VARIABLE] = file;
  intercept(report);
}
