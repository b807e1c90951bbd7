import { mkdir } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { packagePath } from '../../base/assets.ts';
import { digest } from '../../base/digest.ts';
import { capture, type ProcessResult } from '../../base/output.ts';
import { startProcess } from '../../base/process.ts';
import { findProgram, searchPath } from '../../base/programs.ts';
import { lastLines, shellWord } from '../../base/text.ts';
import type { Project } from '../../project/project.ts';
import { campaignError } from '../errors.ts';

const CRONTAB_TIMEOUT_MS = 30_000;

type Written = 'created' | 'updated' | 'unchanged';

/** One line serves every entry: it asks each minute what is due, so a changed schedule needs no new install. */
export function cronLine(project: Project, shared: boolean): string {
  const { repo, host } = project;
  // Cron's own PATH has none of the user's toolchains or agents.
  const kept = { PATH: searchPath(host.env).join(delimiter), XDG_STATE_HOME: host.env['XDG_STATE_HOME'] };
  const variables = Object.entries(kept).flatMap(([name, value]) => (value ? `${name}=${shellWord(value)}` : []));
  const words = [process.execPath, packagePath('dist/lib/ratchet.js'), 'schedule', 'run', '--repo', repo.root];
  const command = [...variables, ...words.map(shellWord), ...(shared ? ['--shared'] : [])].join(' ');
  const line = `* * * * * ${command} >>${shellWord(join(repo.stateDir, 'schedule.log'))} 2>&1 ${markOf(project)}`;
  if (/[\r\n]/.test(line))
    throw campaignError(
      'cannot-install',
      'a line of a crontab cannot hold a line break',
      'take it out of PATH or the folder’s name',
    );
  // Cron reads a bare % as the end of the line.
  return line.replaceAll('%', String.raw`\%`);
}

/** Puts the line in the user's crontab in place of this repository's earlier one, and keeps all others. */
export async function writeCrontab(project: Project, line: string): Promise<Written> {
  const listed = await crontab(project, '-l');
  // Taking any other failure for an empty table would wipe the user's.
  if (listed.status !== 0 && !/no crontab for|No such file/i.test(listed.stderr)) throw refused(listed);
  const { action, table } = withLine(listed.status === 0 ? listed.stdout : '', line, markOf(project));
  if (action === 'unchanged') return action;
  await mkdir(project.repo.stateDir, { recursive: true });
  const written = await crontab(project, '-', table);
  if (written.status !== 0) throw refused(written);
  return action;
}

/** A crontab with `line` in place of those that end in `mark`. */
export function withLine(table: string, line: string, mark: string): { action: Written; table: string } {
  const lines = table ? table.replace(/\n$/, '').split('\n') : [];
  if (lines.includes(line)) return { action: 'unchanged', table };
  const others = lines.filter((other) => !other.endsWith(mark));
  return { action: others.length < lines.length ? 'updated' : 'created', table: `${[...others, line].join('\n')}\n` };
}

function markOf({ repo }: Project): string {
  return `# ratchet-${digest(repo.root).slice(0, 8)}`;
}

function crontab({ repo, host }: Project, argument: string, input?: string): Promise<ProcessResult> {
  const program = findProgram('crontab', host.env);
  if (!program) {
    const hint = 'install cron, or have another timer call `ratchet schedule run` each minute';
    throw campaignError('cannot-install', 'crontab is not on the PATH', hint);
  }
  const running = startProcess({ argv: [program, argument], cwd: repo.root, env: { ...host.env, LANGUAGE: 'en' } });
  return capture(running, { input, timeoutMs: CRONTAB_TIMEOUT_MS });
}

function refused({ tail }: ProcessResult): Error {
  const hint = 'leave out --write, and add the printed line with `crontab -e`';
  return campaignError('cannot-install', `crontab failed: ${lastLines(tail, 3)}`, hint);
}
