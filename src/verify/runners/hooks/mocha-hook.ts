// Given to Mocha with --require. It listens beside the user's reporter.
import type { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { TestStatus } from '../protocol.ts';
import { failure, fullName, openReport, reportCrashes } from './shared/report.ts';

interface Runnable {
  readonly type?: string;
  readonly file?: string;
  readonly title: string;
  readonly parent?: Runnable;
  readonly titlePath?: () => string[];
}

interface Suite {
  readonly suites: readonly Suite[];
  tests: Runnable[];
  bail(on: boolean): void;
}

interface Mocha {
  files: string[];
  options: { bail?: boolean };
  suite: Suite;
  loadFilesAsync: (this: Mocha, options?: unknown) => Promise<void>;
  run: (this: Mocha, done?: (failures: number) => void) => EventEmitter;
}

/** Early versions of Mocha have no `titlePath`, and a parallel run gives no parents. The root suite has no title. */
function titlesOf(test: Runnable): string[] {
  return test.titlePath?.() ?? (test.parent ? [...titlesOf(test.parent), test.title] : []);
}

function suitesIn(suite: Suite): Suite[] {
  return [suite, ...suite.suites.flatMap(suitesIn)];
}

function intercept(mocha: Mocha): void {
  const report = openReport();
  const { loadFilesAsync, run } = mocha;
  let unloaded = 0;
  const omitted = new Map(Object.entries(report.plan.omit).map(([file, names]) => [file, new Set(names)]));
  const isWanted = (test: Runnable): boolean => !omitted.get(resolve(test.file ?? ''))?.has(fullName(titlesOf(test)));
  const narrow = (instance: Mocha): void => {
    instance.files = instance.files.filter((file) => !report.plan.skip.includes(resolve(file)));
    // Stopping at the first failure would leave the other tests unreported, and each suite can ask for it.
    instance.options.bail = false;
    for (const suite of suitesIn(instance.suite)) {
      suite.bail(false);
      if (omitted.size > 0) suite.tests = suite.tests.filter(isWanted);
    }
  };

  // One file that does not load would stop the others, and leave no report at all.
  mocha.loadFilesAsync = async function (options): Promise<void> {
    narrow(this);
    const { files } = this;
    for (const file of files) {
      this.files = [file];
      await loadFilesAsync.call(this, options).catch((error: unknown) => {
        unloaded += 1;
        report.fault(resolve(file), error);
      });
    }
    this.files = files;
    if (files.length === 0) await loadFilesAsync.call(this, options);
  };

  mocha.run = function (done): EventEmitter {
    narrow(this);
    const record = (status: TestStatus) => (test: Runnable, error?: unknown) => {
      const file = test.file && resolve(test.file);
      const isFault = test.type === 'hook';
      report.row({ file, name: fullName(titlesOf(test)), status, isFault, ...(error ? failure(error, file) : {}) });
    };
    return run
      .call(this, (failures) => done?.(failures + unloaded))
      .on('pass', record('passed'))
      .on('fail', record('failed'))
      .on('pending', record('skipped'))
      .prependOnceListener('end', () => report.write({ type: 'end' }));
  };
  reportCrashes(report);
}

const root = process.env['RATCHET_MOCHA'];
// Workers of a parallel run load this file too, and must find nothing to do.
delete process.env['RATCHET_MOCHA'];
const main = root && ['lib/mocha.cjs', 'lib/mocha.js'].map((file) => join(root, file)).find(existsSync);
if (main) {
  const loaded = require(main) as { prototype: Mocha; Mocha?: { prototype: Mocha }; default?: { prototype: Mocha } };
  intercept((loaded.default ?? loaded.Mocha ?? loaded).prototype);
}
