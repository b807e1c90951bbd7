import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { constants } from 'node:os';
import { relative, resolve } from 'node:path';
import picomatch from 'picomatch/posix.js';
import { changeFlags, hookPath } from '../shared/arguments.ts';
import type { Report } from '../shared/report.ts';

const REPORTER = 'node-reporter.cjs';

/** What `node --test` looks for in a folder. */
const DISCOVERED = `(^|/)(test/.*|test|test-[^/]*|[^/]*[._-]test)\\.[cm]?${'typescript' in process.features && process.features.typescript ? '[jt]' : 'j'}s$`;

/** Node has read its own flags before any preload, so the runner is started again with ours. */
export function interceptNodeTest(report: Report): void {
  const { only, testsOnly } = report.plan;
  const given = process.argv.slice(1);
  const files = only && process.execArgv.includes('--test') ? only.filter((file) => wouldRun(file, given)) : undefined;
  if (files?.length === 0) finishEmpty(report);

  const flags = process.execArgv.filter(
    (flag) => !(testsOnly && /^--test-coverage-(lines|branches|functions)=/.test(flag)),
  );
  const options = [...flags, ...(process.env['NODE_OPTIONS']?.split(' ') ?? [])];
  if (!flags.includes('--test') || /test-isolation[= ]none/.test(options.join(' '))) report.write({ type: 'shared' });
  const count = (name: string): number => options.filter((flag) => flag.split('=')[0] === name).length;
  // The user's reporter stays, since the command may pipe it on. With two, each needs a destination.
  const usual =
    count('--test-reporter') > 0
      ? []
      : [`--test-reporter=${Number.parseInt(process.versions.node, 10) < 23 ? 'tap' : 'spec'}`];
  const destination = '--test-reporter-destination';
  const ours = [`--test-reporter=${hookPath(REPORTER)}`, `${destination}=stdout`];
  const theirs = [...usual, ...(count(destination) > 0 ? [] : [`${destination}=stdout`])];
  const { status, signal } = spawnSync(process.execPath, [...ours, ...theirs, ...flags, ...(files ?? given)], {
    stdio: 'inherit',
  });
  process.exit(status ?? 128 + constants.signals[signal ?? 'SIGKILL']);
}

function wouldRun(file: string, given: readonly string[]): boolean {
  return (given.length > 0 ? given : ['.']).some((word) => {
    const path = resolve(word);
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
      return path === file || picomatch.isMatch(file, path);
    return (
      file.startsWith(`${path}/`) &&
      new RegExp(DISCOVERED).test(relative(word === '.' ? path : resolve(path, '..'), file))
    );
  });
}

/** borp drives node:test, and takes the same reporter. */
export function interceptBorp(report: Report): void {
  const { skip, testsOnly } = report.plan;
  const isSkipped = (word: string): boolean => skip.includes(resolve(word));
  const given = process.argv.splice(2);
  const kept = given.filter((word) => !isSkipped(word));
  if (kept.length < given.length && !kept.some((word) => /\.[cm]?[jt]s$/.test(word))) finishEmpty(report);
  process.argv.push(...kept);
  const usual = given.some((word) => /^(-r|--reporter)\b/.test(word)) ? [] : ['--reporter=spec'];
  const ignored = skip.map((file) => `--ignore=${relative('.', file).replace(/[*?[\]{}()!]/g, '[$&]')}`);
  changeFlags([`--reporter=${hookPath(REPORTER)}`, ...usual, ...ignored], testsOnly ? [/^--check-coverage$/] : []);
}

function finishEmpty(report: Report): never {
  report.write({ type: 'end' });
  process.exit(0);
}
