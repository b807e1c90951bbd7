import { Option, type Command } from 'commander';
import type { Add } from '../context.ts';
import { reviewOption, sandboxOption, wholeNumber, withAgentFlags, words } from '../flags.ts';

export function queueCommands(program: Command, add: Add): void {
  program.commandsGroup('The queue:');
  add('sync', 'make the board show the committed plans', () => import('../commands/sync.ts'));
  add('status [item]', 'show the queue and why nothing is ready, or one item', () => import('../commands/status.ts'));
  withAgentFlags(
    add('work [item]', 'take items, and open a pull request for each', () => import('../commands/work.ts')),
  )
    .addOption(new Option('--once', 'stop after one item').conflicts('untilIdle'))
    .option('--until-idle', 'stop when nothing can start (default: go on polling)')
    .option('--parallel <n>', 'this many items at once', wholeNumber)
    .addOption(reviewOption());
  withAgentFlags(add('watch', 'say when something happens to your items', () => import('../commands/watch.ts')))
    .option('--auto', 'after each decision, rework that item or take the next')
    .option('--once', 'look one time');
  add('next [item]', 'claim an item, and print its task for you or your agent', () => import('../commands/next.ts'))
    .option('--release', 'give the claimed item back')
    .addOption(sandboxOption());
  add('submit', 'verify the checkout, and hand off the claimed item', () => import('../commands/submit.ts'))
    .option('--summary <text>', 'what you changed and why, for the pull request', words)
    .addOption(sandboxOption());
  add('retry <item> [answer]', 'send an item that needs a person back to work', () => import('../commands/retry.ts'));
  add('metrics', 'cycle time, rework, first-try green and cost', () => import('../commands/metrics.ts'));
}
