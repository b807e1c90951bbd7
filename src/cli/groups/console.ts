import type { Command } from 'commander';
import type { Add } from '../context.ts';

export function consoleCommands(program: Command, add: Add): void {
  program.commandsGroup('See and decide:');
  add(
    'console [run]',
    'watch runs and decide at the gate, in this terminal',
    () => import('../commands/console.ts'),
  ).option('--replay [run]', 'play a recorded run from its start');
}
