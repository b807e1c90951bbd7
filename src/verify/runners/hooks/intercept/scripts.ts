import { ChildProcess } from 'node:child_process';
import { STEPS_VARIABLE, goingOn, type Ledger } from '../../steps.ts';

interface Spawning {
  readonly args: string[];
  readonly envPairs?: readonly string[];
}

/** Scripts that are meant to run until they are stopped. */
const LASTING = /(^|[:_-])(start|serve|server|dev|watch|preview)($|[:_-])/;

/** Every task runner comes down to a package manager that hands a script to a shell, wherever either is installed. */
export function interceptScripts(ledger: Ledger): void {
  const prototype = ChildProcess.prototype as unknown as { spawn: (options: Spawning) => unknown };
  const { spawn } = prototype;
  prototype.spawn = function (this: unknown, options: Spawning): unknown {
    const { args, envPairs = [] } = options;
    const variable = (name: string): string | undefined =>
      envPairs.find((pair) => pair.startsWith(`${name}=`))?.slice(name.length + 1);
    const [script, command = ''] = [variable('npm_lifecycle_script'), args.at(-1)];
    const isScript =
      script && command.startsWith(script) && /(^|\/)(ba|da|z)?sh$/.test(args[0] ?? '') && args[1] === '-c';
    const isLasting = LASTING.test(variable('npm_lifecycle_event') ?? '');
    // A script that is left as it is must see the failures of those that it runs.
    if (isScript) args.splice(-1, 1, isLasting ? `unset ${STEPS_VARIABLE}; ${command}` : goingOn(command, ledger));
    return spawn.call(this, options);
  };
}
