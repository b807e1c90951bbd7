import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { inUnitOf, readMetric, withStatuses } from '../../src/verify/metrics/reading.ts';
import { tempFolder, writeFiles } from '../support/repos.js';

function read(command, pattern) {
  const cwd = tempFolder();
  writeFiles(cwd, { 'src/a1.js': '// TODO\n// TODO\n', 'src/b2.js': '// TODO\n' });
  const { status, stdout, stderr } = spawnSync('bash', ['-c', withStatuses(command)], { cwd, encoding: 'utf8' });
  return readMetric({ status, stdout, stderr, ending: 'exited', truncated: false }, pattern);
}

const printing = (text) => `cat <<'END'\n${text}\nEND`;

test.each([
  ['grep -r TODO src | wc -l', 3],
  ['grep -r FIXME src | wc -l', 0],
  ['grep -c FIXME src/a1.js', 0],
  ['grep -rc TODO src', 3],
  ['grep -rc FIXME src', 0],
  ['cat src/* | grep -c FIXME # none', 0],
  ['find src -type f | xargs grep FIXME | wc -l', 0],
  ['(echo "error TS1"; exit 2) | grep -c TS7006', 0],
  ['yes | head -4 | wc -l', 4],
  ['wc -c src/b2.js', 8],
  ['wc -l src/*', 3],
  ['printf 7; exit', 7],
  [String.raw`printf '\033[32m12\033[0m\r\n\n'`, 12],
])('`%s` reads as %d', (command, value) => expect(read(command)?.value).toBe(value));

test.each([
  ['Found 3 warnings and 0 errors.\nFinished in 5ms on 2 files with 90 rules using 2 threads.', 3],
  ['✖ 12 problems (3 errors, 9 warnings)\n  2 errors and 0 warnings potentially fixable with `--fix`.', 12],
  ['Name Stmts Miss Cover\n-----\nTOTAL 120 10 92%\n== 5 passed in 0.1s ==', 92],
  ['ok  \texample.com/v2/a\t0.004s\tcoverage: 75.0% of statements', 75],
  ['All files | 85.71 | 50 |\n a.js | 10 | 0 |\n----------|-------|', 85.71],
  ['dist/app-2.min.js 1,234,567 bytes', 1_234_567],
  ['{"count":4}', 4],
  ['-1.5e2', -150],
  ['.5', 0.5],
  ['took 12ms', 12],
])('%j reads as %d', (output, value) => expect(read(printing(output))?.value).toBe(value));

test.each([
  'echo 3; exit 1',
  'echo none',
  'echo version 1.2.3',
  'true',
  'no-such-linter | wc -l',
  'no-such-linter 2>&1 | grep -c warning',
  'grep -r TODO missing | wc -l',
  'grep -c TODO missing.js',
  'node -e "null.x" | grep -c warning',
])('`%s` gives no reading', (command) => expect(read(command)).toBeUndefined());

test('a pattern picks the number', () => {
  expect(read(printing('Found 3 warnings and 8 errors.\nBye'), String.raw`(\d+) errors`)).toEqual({ value: 8 });
  expect(read('echo 3', String.raw`(\d+) errors`)).toBeUndefined();
});

test('sizes are compared in one unit', () => {
  expect(inUnitOf(read('echo 980 kB'), read('echo 1.2 MB'))).toBe(1200);
  expect(inUnitOf(read('echo 980K dist'), read('echo 1.5M dist'))).toBe(1536);
});
