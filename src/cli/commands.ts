import { Argument, InvalidArgumentError, Option, type Command } from 'commander';
import { SANDBOX_CHOICES } from '../sandbox/confinement.ts';
import type { Context } from './context.ts';

/** A command's file exports its handler, which takes the options, then the arguments, and returns the exit status. */
type Load = () => Promise<{ default: (context: Context, options: never, ...args: never[]) => Promise<number> }>;
export type Bind = (load: Load) => (...args: unknown[]) => Promise<void>;

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above zero.');
  return Number(text);
}

function words(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It must not be empty.');
  return text;
}

function sandboxOption(): Option {
  return new Option('--sandbox <kind>', 'copy: without overlays; none: only on a disposable machine')
    .choices(SANDBOX_CHOICES)
    .default('auto');
}

function withAgentFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--agent <name>', 'claude, codex, gemini, opencode or copilot').conflicts(['agentCmd', 'scripted']),
    )
    .addOption(
      new Option('--agent-cmd <shell>', 'any command; it gets the briefing on stdin')
        .argParser(words)
        .conflicts('scripted'),
    )
    .option('--scripted <file>', 'prepared patches, in place of an agent')
    .option('--max-attempts <n>', 'at most this many attempts', wholeNumber)
    .addOption(sandboxOption());
}

/** Every command's name and flags. Its code loads only when it runs. */
export function defineCommands(program: Command, bind: Bind): void {
  program
    .option('--repo <dir>', 'a folder in the repository (default: the current one)')
    .option('--json', 'print the result as JSON')
    .helpCommand(false)
    .configureHelp({ showGlobalOptions: true });
  const add = (usage: string, summary: string, load: Load, parent = program): Command =>
    parent.command(usage).description(summary).action(bind(load));

  program.commandsGroup('The main job:');
  const runCommand = add(
    'run',
    'have an agent reach a goal, or fix the failing tests',
    () => import('./commands/run.ts'),
  )
    .argument('[goal]', 'what you want, in words', words)
    .option('--task <file>', 'a task file, in place of a goal')
    .option('--base <ref>', 'start from this commit (default: HEAD, with nothing uncommitted)');
  withAgentFlags(runCommand);
  add('diff [run]', 'show what waits at the gate', () => import('./commands/diff.ts'));
  add('approve [run]', 'land it on the branch that it started from', () => import('./commands/approve.ts')).option(
    '--commit <id>',
    'only if the gate holds this commit',
  );
  add('reject [run]', 'turn it down, and tell the next run why', () => import('./commands/reject.ts')).requiredOption(
    '--reason <text>',
    'what is wrong with it',
    words,
  );
  add('verify', 'grade a change, with no agent', () => import('./commands/verify.ts'))
    .option('--base <ref>', 'compare with this commit (default: the merge base with the default branch)')
    .addOption(new Option('--head <ref>', 'grade this commit (default: the working tree)').conflicts('diff'))
    .option('--diff <file>', 'grade this patch, applied to HEAD; - reads stdin')
    .option('--task <file>', 'the task that the change answers')
    .option('--no-cache', 'measure everything again')
    .addOption(sandboxOption());

  program.commandsGroup('Setting up:');
  add('demo', 'see it work, with no model, key or network', () => import('./commands/demo.ts')).option(
    '--dir <dir>',
    'a new or empty folder for the demo’s repository',
  );
  add('init', 'detect the checks, run them once, and write ratchet.yaml', () => import('./commands/init.ts'))
    .option('--known-failures', 'record the tests that fail now as known')
    .addOption(sandboxOption());
  add('doctor', 'check git, the sandbox, the agent and the checks', () => import('./commands/doctor.ts')).addOption(
    sandboxOption(),
  );
  add('task', 'write a task from the failing tests, holding part of them out', () => import('./commands/task.ts'))
    .argument('[statement]', 'what is wanted, in words', words)
    .requiredOption('--from-failing', 'take the tests that fail on HEAD')
    .option('--out <file>', 'write it to this new file (default: stdout)')
    .addOption(sandboxOption());

  program.commandsGroup('More:');
  add('resume [run]', 'go on with a run that was interrupted', () => import('./commands/resume.ts'));
  add('audit [run]', 'check a run’s signed receipts', () => import('./commands/audit.ts')).option(
    '--key <key>',
    'trust only this public key, or the one in this file',
  );
  const flow = program.command('flow').description('recurring work made of command, agent and human steps');
  const addToFlow = (name: 'run' | 'status' | 'check' | 'settle', summary: string): Command =>
    add(`${name} <file>`, summary, async () => ({ default: (await import('./commands/flow.ts'))[name] }), flow);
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
  add('redteam', 'attack the verifier; with --repo, on your own project', () => import('./commands/redteam.ts'))
    .option('--stack <name>', 'javascript, python, go, rust or java')
    .option('--only <text>', 'only the entries whose name holds this text', words)
    .addOption(sandboxOption());
  add('explain [code]', 'explain a rule or an error', () => import('./commands/explain.ts'));
}
