import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { installedAgents } from '../agents/choose.ts';
import { POLICY_FILE, type Policy } from '../project/policy.ts';
import { openProject } from '../project/project.ts';
import { failingTargets } from '../search/start.ts';
import { alreadyThere, writeNewFile } from './new-file.ts';
import { tryChecks, verifierOfHead, type Trial, type TrialOptions } from './trial.ts';

export interface InitOptions extends TrialOptions {
  /** Asked where tests fail now. Yes records them as known failures. */
  readonly acceptFailures?: ((tests: readonly string[]) => Promise<boolean>) | undefined;
}

export interface Initialised {
  readonly file: string;
  readonly stacks: readonly string[];
  readonly checks: readonly Trial[];
  readonly failing: readonly string[];
  readonly knownFailures: readonly string[];
}

/** Detects the checks, runs them once, and writes a short ratchet.yaml. */
export async function init(options: InitOptions = {}): Promise<Initialised> {
  const project = await openProject(options);
  const file = join(project.repo.root, POLICY_FILE);
  if (existsSync(file)) throw alreadyThere(file);
  const verifier = await verifierOfHead(project, options);
  const checks = await tryChecks(verifier, options);
  const failing = checks.some(({ kind, state }) => kind === 'test' && state === 'failing')
    ? await failingTargets(verifier)
    : [];
  const knownFailures = failing.length > 0 && (await options.acceptFailures?.(failing)) ? failing : [];
  const { policy } = verifier;
  await writeNewFile(file, policyText(policy, checks, knownFailures, installedAgents(project.host)[0]?.name));
  return { file, stacks: policy.stacks.map(({ name }) => name), checks, failing, knownFailures };
}

function policyText(
  { stacks, budget }: Policy,
  checks: readonly Trial[],
  known: readonly string[],
  agent = 'claude',
): string {
  const yaml = (value: unknown): string => stringify(value, { lineWidth: 0 }).trimEnd();
  const checkLine = ({ name, run, state }: Trial): string =>
    state === 'unused' ? `  ${name}: false # \`${run}\` does not work yet` : `  ${yaml({ [name]: run })}`;
  const install = stacks.find((stack) => stack.install)?.install;
  const lines = [
    '# How Ratchet grades changes here. Every key is optional, and the committed version is the one that counts.',
    'checks:',
    ...checks.map(checkLine),
    ...(checks.some(({ kind }) => kind === 'test')
      ? []
      : ['  # No tests were found. Name their command:', '  # test: make test']),
    ...(known.length > 0
      ? ['', '# These fail already, and keep no change from being green.', yaml({ known_failures: known })]
      : []),
    ...(install
      ? ['', '# Install dependencies in the sandbox, in place of using the checkout’s.', `# setup: ${install}`]
      : []),
    '',
    `# agent: ${agent}`,
    `# budget: { attempts: ${budget.attempts}, minutes: ${budget.minutes}, usd: ${budget.usd} }`,
  ];
  return `${lines.join('\n')}\n`;
}
