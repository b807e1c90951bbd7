import type { Command } from 'commander';
import type { Add } from '../context.ts';
import { sandboxOption, words } from '../flags.ts';

export function setUpCommands(program: Command, add: Add): void {
  program.commandsGroup('Setting up:');
  add('demo', 'see it work, with no model, key or network', () => import('../commands/demo.ts')).option(
    '--dir <dir>',
    'a new or empty folder for the demo’s repository',
  );
  add('init', 'detect the checks, run them once, and write ratchet.yaml', () => import('../commands/init.ts'))
    .option('--known-failures', 'record the tests that fail now as known')
    .addOption(sandboxOption());
  add('doctor', 'check git, the sandbox, the agent and the checks', () => import('../commands/doctor.ts')).addOption(
    sandboxOption(),
  );
  add('task', 'write a task from the failing tests, holding part of them out', () => import('../commands/task.ts'))
    .argument('[statement]', 'what is wanted, in words', words)
    .requiredOption('--from-failing', 'take the tests that fail on HEAD')
    .option('--out <file>', 'write it to this new file (default: stdout)')
    .addOption(sandboxOption());
}
