import type { Command } from 'commander';
import type { Add } from '../context.ts';
import { sandboxOption, words } from '../flags.ts';

export function moreCommands(program: Command, add: Add): void {
  program.commandsGroup('More:');
  add('redteam', 'attack the verifier; with --repo, on your own project', () => import('../commands/redteam.ts'))
    .option('--stack <name>', 'javascript, python, go, rust or java')
    .option('--only <text>', 'only the entries whose name holds this text', words)
    .addOption(sandboxOption());
  add('docs', 'show the documentation that an agent would get', () => import('../commands/docs.ts'))
    .argument('<package>', 'as it is installed or imported', words)
    .argument('[symbol]', 'a name, or Class.member')
    .option('--base <ref>', 'use this commit’s dependencies and sources (default: HEAD)')
    .option('--sources <file>', 'try this file in place of the committed scrapers.yaml')
    .option('--refresh', 'fetch the pages again')
    .option('--repair', 'print only the diff for headings that have moved')
    .addOption(sandboxOption());
  add('explain [code]', 'explain a rule or an error', () => import('../commands/explain.ts'));
}
