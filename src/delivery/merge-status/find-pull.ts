import { readFile } from 'node:fs/promises';
import { ifPresent } from '../../base/files.ts';
import type { CodeHost, Pull } from '../../forges/ports.ts';
import { resolveCommit } from '../../git/revisions.ts';
import type { Project } from '../../project/project.ts';
import { mergeStatusError } from './errors.ts';

export interface PullChoice {
  /** Defaults to the pull request of the CI event, or else to the open one whose head is `head`. */
  readonly pull?: number | undefined;
  /** Defaults to `HEAD`. */
  readonly head?: string | undefined;
}

export async function findPull(project: Project, host: CodeHost, { pull, head }: PullChoice): Promise<Pull> {
  const id = pull ?? (head === undefined ? await pullOfEvent(project.host.env['GITHUB_EVENT_PATH']) : undefined);
  if (id !== undefined) {
    const found = await host.pull(id);
    if (found?.state === 'open') return found;
    const message = found ? `pull request ${id} is ${found.state}` : `there is no pull request ${id}`;
    throw mergeStatusError('no-pull', message, 'name an open one with --pull NUMBER');
  }
  const commit = (await resolveCommit(project.repo, head ?? 'HEAD')).id;
  const found = (await host.pulls()).findLast((other) => other.state === 'open' && other.head === commit);
  if (found) return found;
  const message = `no open pull request is at ${commit.slice(0, 12)}`;
  throw mergeStatusError('no-pull', message, 'push the commit and open one, or name one with --pull NUMBER');
}

/** GitHub's and Gitea's runners both describe the event in this file. */
async function pullOfEvent(file: string | undefined): Promise<number | undefined> {
  const text = file && (await ifPresent(readFile(file, 'utf8')));
  return text ? (JSON.parse(text) as { pull_request?: { number?: number } }).pull_request?.number : undefined;
}
