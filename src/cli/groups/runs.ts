import type { Command } from 'commander';
import type { Add, Load } from '../context.ts';
import { anyCount, parallelOption, wholeNumber, withAgentFlags, words } from '../flags.ts';

export function runCommands(program: Command, add: Add): void {
  const inspect =
    (name: 'runs' | 'tree' | 'show' | 'gc' | 'benchSnapshot'): Load =>
    async () => ({ default: (await import('../commands/inspect.ts'))[name] });
  program.commandsGroup('Runs:');
  add('runs', 'list the runs, newest first', inspect('runs')).option('--limit <n>', 'how many', wholeNumber, 20);
  add('tree [run]', 'show a run’s attempts', inspect('tree'));
  add('show <node>', 'show one attempt: NUMBER, or RUN-NUMBER', inspect('show'));
  withAgentFlags(add('rewind <node>', 'go on from an attempt, in a new run', () => import('../commands/rewind.ts')))
    .argument('[hint]', 'what to try, in words', words)
    .option('--hint <text>', 'the same, as a flag', words)
    .addOption(parallelOption());
  add('resume [run]', 'go on with a run that was interrupted', () => import('../commands/resume.ts'));
  add('audit [run]', 'check a run’s signed receipts', () => import('../commands/audit.ts')).option(
    '--key <key>',
    'trust only this public key, or the one in this file',
  );
  add('gc', 'let go of old runs’ attempts, and of idle caches', inspect('gc'))
    .option('--days <n>', 'keep runs that are younger than this (default: 14)', anyCount)
    .option('--dry-run', 'only say what would go');
  withAgentFlags(
    add('evals', 'compare linear retry with the search, on seeded bugs', () => import('../commands/evals.ts')),
  )
    .option('--cases <n>', 'how many projects (default: 24)', wholeNumber)
    .option('--seed <n>', 'picks the bugs and the simulated agent’s draws (default: 1)', anyCount);
  add('bench-snapshot', 'time both kinds of fork here, and say which is used', inspect('benchSnapshot'));
}
