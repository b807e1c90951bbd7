import { Option, type Command } from 'commander';
import type { Add } from '../context.ts';
import { parallelOption, reviewOption, sandboxOption, wholeNumber, withAgentFlags, words } from '../flags.ts';

export function mainCommands(program: Command, add: Add): void {
  program.commandsGroup('The main job:');
  const runCommand = add(
    'run',
    'have an agent reach a goal, or fix the failing tests',
    () => import('../commands/run.ts'),
  )
    .argument('[goal]', 'what you want, in words', words)
    .option('--task <file>', 'a task file, in place of a goal')
    .option('--base <ref>', 'start from this commit (default: HEAD, with nothing uncommitted)');
  withAgentFlags(runCommand).addOption(parallelOption()).addOption(reviewOption());
  add('diff [run|node]', 'show what waits at the gate, or what an attempt holds', () => import('../commands/diff.ts'));
  add('approve [run|item]', 'land it on the branch that it started from', () => import('../commands/approve.ts'))
    .option('--commit <id>', 'only if the gate holds this commit')
    .addOption(sandboxOption());
  add(
    'reject [run|item]',
    'turn it down, and tell the next run why',
    () => import('../commands/reject.ts'),
  ).requiredOption('--reason <text>', 'what is wrong with it', words);
  add('verify', 'grade a change, with no agent', () => import('../commands/verify.ts'))
    .option('--base <ref>', 'compare with this commit (default: the merge base with the default branch)')
    .addOption(new Option('--head <ref>', 'grade this commit (default: the working tree)').conflicts('diff'))
    .option('--diff <file>', 'grade this patch, applied to HEAD; - reads stdin')
    .option('--task <file>', 'the task that the change answers')
    .option('--no-cache', 'measure everything again')
    .addOption(new Option('--post-status', 'grade a pull request, and post its status and findings').conflicts('diff'))
    .addOption(reviewOption().implies({ postStatus: true }).conflicts('diff'))
    .addOption(
      new Option('--pull <number>', 'post on this one (default: the CI event’s, or the one at --head)')
        .argParser(wholeNumber)
        .implies({ postStatus: true })
        .conflicts(['diff', 'head']),
    )
    .addOption(new Option('--fail-overdue', 'only fail the statuses whose run was killed').conflicts('postStatus'))
    .addOption(sandboxOption());
}
