import { createInterface } from 'node:readline/promises';
import { counted, plainText } from '../../base/text.ts';
import { init, type InitOptions } from '../../onboarding/init.ts';
import { EXIT, report, type Context } from '../context.ts';
import { withStatus } from '../render/status-line.ts';
import { MARKS, indent } from '../render/style.ts';

interface Flags extends Pick<InitOptions, 'sandbox'> {
  readonly knownFailures?: boolean;
}

const MARK_OF = {
  passing: MARKS.passed,
  failing: MARKS.review,
  unreported: MARKS.unknown,
  unused: MARKS.skipped,
  broken: MARKS.failed,
};

export default async function initCommand(context: Context, { sandbox, knownFailures }: Flags): Promise<number> {
  const result = await withStatus((status) =>
    init({
      ...context,
      sandbox,
      onCheck: (command) => status.show(`running ${command}`),
      acceptFailures: (tests) => {
        status.close();
        return knownFailures ? Promise.resolve(true) : offer(context, tests);
      },
    }),
  );
  const { stacks, checks, failing, file } = result;
  const lines = checks.map(
    ({ name, run, state, summary, output }) =>
      `  ${MARK_OF[state]} ${name.padEnd(8)}${run}: ${summary}${output ? `\n${indent(output, 6)}` : ''}`,
  );
  const failures =
    result.knownFailures.length > 0
      ? 'They are recorded as known.'
      : '`ratchet run` fixes them; listing them under known_failures accepts them.';
  report(context, result, () =>
    [
      stacks.length > 0 ? `Detected ${stacks.join(' and ')}.` : 'No known kind of project was detected.',
      ...lines,
      ...(failing.length > 0 ? [`Failing now: ${counted(failing.length, 'test')}. ${failures}`] : []),
      `Wrote ${file}. Commit it, then try: ratchet run "goal"`,
    ].join('\n'),
  );
  return EXIT.ok;
}

async function offer({ json, signal }: Context, tests: readonly string[]): Promise<boolean> {
  if (json || !process.stdin.isTTY || !process.stderr.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const listed = tests
    .slice(0, 10)
    .map((test) => `  ${plainText(test)}\n`)
    .join('');
  const answer = await terminal
    .question(`${listed}Record ${counted(tests.length, 'failing test')} as known? [y/N] `, { signal })
    .finally(() => terminal.close());
  return /^y/i.test(answer.trim());
}
