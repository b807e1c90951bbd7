import { Command, CommanderError } from 'commander';
import { packageVersion } from '../base/assets.ts';
import { RatchetError } from '../base/errors.ts';
import { defineCommands } from './commands.ts';
import { EXIT, hasTerminal, type Context } from './context.ts';
import { usageError } from './errors.ts';

/** Runs one command line, and returns its exit status. */
export async function runCli(argv: readonly string[]): Promise<number> {
  const interrupt = new AbortController();
  // A second signal finds no handler, and ends the process at once. Its children are tethered to it.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => interrupt.abort());
  // A reader such as `head` may leave early.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

  let status: number = EXIT.ok;
  const program = new Command('ratchet')
    .description('Coding agents work in a sandbox, a verifier decides what is progress, and you hold the gate.')
    .version(packageVersion())
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
  defineCommands(program, (load) => async (...args) => {
    const command = args.at(-1) as Command;
    const options = command.optsWithGlobals<{ repo?: string; json?: boolean }>();
    const context: Context = { repo: options.repo, json: options.json ?? false, signal: interrupt.signal };
    status = await (await load()).default(context, options as never, ...(command.processedArgs as never[]));
  });
  try {
    await program.parseAsync((await meansConsole(argv.slice(2))) ? [...argv, 'console'] : argv);
    return status;
  } catch (error) {
    if (error instanceof CommanderError && (error.exitCode === 0 || error.code === 'commander.help'))
      return argv.length > 2 && error.exitCode ? EXIT.usage : EXIT.ok;
    const { failure } = await import('./render/failure.ts');
    return failure(
      error instanceof CommanderError ? fromCommander(error) : error,
      argv.includes('--json'),
      interrupt.signal.aborted,
    );
  }
}

/** With no command, a person at a terminal in a repository gets the console, and anyone else the help. */
async function meansConsole(args: readonly string[]): Promise<boolean> {
  const bare = /^(?:--repo[=\0]([^\0]+))?$/.exec(args.join('\0'));
  if (!bare || !hasTerminal()) return false;
  const { openProject } = await import('../project/project.ts');
  return openProject({ repo: bare[1] }).then(
    () => true,
    (error: unknown) => (error instanceof RatchetError ? false : Promise.reject(error)),
  );
}

function fromCommander({ message }: CommanderError): RatchetError {
  const [cause = '', suggestion] = message.replace(/^error: /, '').split('\n');
  return usageError(
    'usage',
    cause,
    suggestion?.replace(/^\(D|\)$/g, (found) => (found === ')' ? '' : 'd')) ??
      'see `ratchet --help`, or `ratchet COMMAND --help`',
  );
}
