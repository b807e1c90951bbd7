import { Option, type Command } from 'commander';
import type { Add } from '../context.ts';
import { sandboxOption, words } from '../flags.ts';

export function setUpCommands(program: Command, add: Add): void {
  program.commandsGroup('Setting up:');
  add('demo', 'see it work, with no model, key or network', () => import('../commands/demo.ts')).option(
    '--dir <dir>',
    'a new or empty folder for the demo’s repository',
  );
  add('init', 'detect the checks, write ratchet.yaml and install the skills', () => import('../commands/init.ts'))
    .option('--known-failures', 'record the tests that fail now as known')
    .option('--skills', 'install the skills, also where ratchet.yaml exists')
    .option('--no-skills', 'install no skills')
    .addOption(new Option('--hook [kind]', 'install the hooks, or one of them').choices(['stop', 'pre-push']))
    .addOption(new Option('--workflows [forge]', 'write CI workflows').choices(['github', 'gitea']))
    .addOption(sandboxOption());
  add('doctor', 'check git, the sandbox, the agent, the checks and the forge', () => import('../commands/doctor.ts'))
    .option('--post-status', 'try the token, by posting a status on the default branch')
    .addOption(sandboxOption());
  add('task', 'write a task from the failing tests, holding part of them out', () => import('../commands/task.ts'))
    .argument('[statement]', 'what is wanted, in words', words)
    .requiredOption('--from-failing', 'take the tests that fail on HEAD')
    .option('--out <file>', 'write it to this new file (default: stdout)')
    .addOption(sandboxOption());
}
