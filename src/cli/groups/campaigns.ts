import { Argument, InvalidArgumentError, Option, type Command } from 'commander';
import type { Add } from '../context.ts';
import { reviewOption, wholeNumber, withAgentFlags, words } from '../flags.ts';

function anyNumber(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text))) throw new InvalidArgumentError('Give a number.');
  return Number(text);
}

export function campaignCommands(program: Command, add: Add): void {
  program.commandsGroup('Work that recurs:');
  const improve = add('improve', 'improve one thing in small verified passes', () => import('../commands/improve.ts'))
    .argument('<axis>', 'what to improve, in words', words)
    .option('--metric <name>', 'a metric of ratchet.yaml that each pass must improve')
    .option('--target <n>', 'stop when the metric is this good', anyNumber)
    .option('--max-passes <n>', 'at most this many passes (default: 10); --max-attempts is for each', wholeNumber)
    .option('--branch', 'only in the files that this branch changed, uncommitted ones included')
    .option('--base <ref>', 'start from this commit (default: HEAD, with nothing uncommitted)')
    .option('--pr', 'end in one pull request, or add to the one that is open')
    .option('--finish', 'make no more passes, and hand off what is banked');
  withAgentFlags(improve)
    .option('--parallel <n>', 'this many attempts of a pass at once (default: 1)', wholeNumber)
    .addOption(reviewOption());

  const schedule = program.command('schedule').description('run campaigns, flows and the queue at set times');
  const addToSchedule = (name: 'list' | 'run' | 'audit' | 'install', summary: string): Command =>
    add(name, summary, async () => ({ default: (await import('../commands/schedule.ts'))[name] }), schedule).option(
      '--shared',
      'keep the leases and records on the remote, as Actions does',
    );
  addToSchedule('list', 'show the entries, and their next ticks');
  withAgentFlags(addToSchedule('run', 'run what is due, or one entry now'))
    .argument('[name]', 'the entry to run now')
    .option('--tick', 'as its latest tick, however late, unless that has run');
  addToSchedule('audit', 'say why each tick ran, was skipped or was missed')
    .argument('[name]', 'only this entry')
    .option('--limit <n>', 'how many ticks of each (default: 10)', wholeNumber);
  addToSchedule('install', 'print what makes a timer run the schedule')
    .addArgument(new Argument('[timer]').choices(['cron', 'actions']).default('cron'))
    .option('--write', 'put it in your crontab, or in the workflows folder');

  add('asymptote', 'show what further attempts have been worth', () => import('../commands/asymptote.ts')).addOption(
    new Option('--by <what>', 'one curve for each').choices(['agent', 'task']),
  );
}
