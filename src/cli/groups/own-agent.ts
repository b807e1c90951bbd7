import { Argument, Option, type Command } from 'commander';
import { LEVELS } from '../../delivery/plans/plan.ts';
import type { Add } from '../context.ts';
import { sandboxOption, words } from '../flags.ts';

const repeated = (text: string, earlier: readonly string[] = []): string[] => [...earlier, words(text)];

export function ownAgentCommands(program: Command, add: Add): void {
  program.commandsGroup('In your own agent:');
  add('report', 'write a plan for something found, and fix nothing', () => import('../commands/report.ts'))
    .argument('<text>', 'what you found; its first line is the title', words)
    .option('--criterion <text>', 'an acceptance criterion; without any the plan is a draft (repeatable)', repeated)
    .addOption(new Option('--priority <level>', 'default: medium').choices(LEVELS))
    .option('--label <name>', 'a label (repeatable)', repeated);
  add('memory', 'find stale, duplicate, oversized and sourceless entries', () => import('../commands/memory.ts'));
  add('update', 'refresh the skills, keeping your edits', () => import('../commands/update.ts'));
  add('hook', 'verify when Claude Code stops, or before a push', () => import('../commands/hook.ts'))
    .addArgument(new Argument('[kind]').choices(['stop', 'start', 'pre-push']).default('stop'))
    .option('--task <file>', 'the task that the change answers')
    .addOption(sandboxOption())
    // Git adds the remote's name and address.
    .allowExcessArguments();
  add(
    'mcp',
    'serve verify, the queue and docs to your agent, over stdio',
    () => import('../commands/mcp.ts'),
  ).addOption(sandboxOption());
}
