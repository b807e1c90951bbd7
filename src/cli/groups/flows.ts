import { Argument, Option, type Command } from 'commander';
import type { Add } from '../context.ts';
import { parallelOption, reviewOption, withAgentFlags } from '../flags.ts';

export function flowCommands(program: Command, add: Add): void {
  program.commandsGroup('Work in many steps:');
  withAgentFlags(
    add('graph <file>', 'reach objectives that need each other, as one change', () => import('../commands/graph.ts')),
  )
    .addOption(parallelOption())
    .addOption(reviewOption())
    .option('--base <ref>', 'start from this commit (default: HEAD, with nothing uncommitted)')
    .option('--restart', 'forget what was done, and begin again')
    .addOption(new Option('--status', 'check the file and show the table; run nothing').conflicts('restart'));
  const flow = program.command('flow').description('recurring work made of command, agent and human steps');
  const addToFlow = (name: 'run' | 'status' | 'check' | 'settle', summary: string): Command =>
    add(`${name} <file>`, summary, async () => ({ default: (await import('../commands/flow.ts'))[name] }), flow);
  withAgentFlags(addToFlow('run', 'resume the flow, or run it anew')).option(
    '--restart',
    'give up an unfinished pass first',
  );
  addToFlow('status', 'show where it stands').option(
    '--max-age <time>',
    'fail unless it completed within this time, such as 26h',
  );
  addToFlow('check', 'list the faults in its file');
  addToFlow('settle', 'say whether an effect landed, or answer a human step')
    .argument('<step>', 'the step’s id')
    .addArgument(new Argument('<answer>').choices(['present', 'absent', 'yes', 'no']))
    .option('--note <text>', 'goes with the answer to the steps that need it');
}
