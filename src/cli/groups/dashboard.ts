import { InvalidArgumentError, type Command } from 'commander';
import type { Add } from '../context.ts';

const MAX_PORT = 65_535;

function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MAX_PORT) return Number(text);
  throw new InvalidArgumentError(`Give a number from 0 to ${MAX_PORT}.`);
}

export function dashboardCommands(program: Command, add: Add): void {
  program.commandsGroup('See and decide:');
  add(
    'dashboard',
    'serve a live page: the gate, runs, queue and trends',
    () => import('../commands/dashboard.ts'),
  ).option('--port <n>', 'on loopback; 0 takes a free one (default: the one that links name)', portNumber);
}
