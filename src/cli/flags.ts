import { InvalidArgumentError, Option, type Command } from 'commander';
import { SANDBOX_CHOICES } from '../sandbox/confinement.ts';

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above zero.');
  return Number(text);
}

export function anyCount(text: string): number {
  return text === '0' ? 0 : wholeNumber(text);
}

export function words(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It must not be empty.');
  return text;
}

export function sandboxOption(): Option {
  return new Option('--sandbox <kind>', 'copy: without overlays; none: only on a disposable machine')
    .choices(SANDBOX_CHOICES)
    .default('auto');
}

export function parallelOption(): Option {
  return new Option('--parallel <n>', 'this many attempts at once (default: one, more where it stalls)').argParser(
    wholeNumber,
  );
}

export function reviewOption(): Option {
  return new Option('--review [agent]', 'have a fresh agent read what passes; it can only hold work back');
}

export function withAgentFlags(command: Command): Command {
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
