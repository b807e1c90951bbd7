import type { Command } from 'commander';
import type { Add } from '../context.ts';
import { sandboxOption, words } from '../flags.ts';

export function moreCommands(program: Command, add: Add): void {
  program.commandsGroup('More:');
  add('redteam', 'attack the verifier; with --repo, on your own project', () => import('../commands/redteam.ts'))
    .option('--stack <name>', 'javascript, python, go, rust or java')
    .option('--only <text>', 'only the entries whose name holds this text', words)
    .addOption(sandboxOption());
  add('explain [code]', 'explain a rule or an error', () => import('../commands/explain.ts'));
}
