import type { Command } from 'commander';
import type { Add } from '../context.ts';

export function runCommands(program: Command, add: Add): void {
  program.commandsGroup('Runs:');
  add('resume [run]', 'go on with a run that was interrupted', () => import('../commands/resume.ts'));
  add('audit [run]', 'check a run’s signed receipts', () => import('../commands/audit.ts')).option(
    '--key <key>',
    'trust only this public key, or the one in this file',
  );
}
