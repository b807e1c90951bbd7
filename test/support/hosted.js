import { vi } from 'vitest';
import { stringify } from 'yaml';
import { SOUND } from './maths.js';
import { makeRepo } from './repos.js';

/** A clone of a new repository on `gitea`, whose environment holds the bot's token. `policy` adds to ratchet.yaml. */
export async function hostedRepo(gitea, files = {}, policy = {}) {
  const hosted = await gitea.createRepo();
  const settings = SOUND['ratchet.yaml'] + stringify({ forge: hosted.setting, ...policy });
  const repo = makeRepo({ ...SOUND, 'ratchet.yaml': settings, ...files });
  repo.git('remote', 'add', 'origin', hosted.cloneUrl);
  repo.env.RATCHET_FORGE_TOKEN = gitea.tokens.bot;
  const push = (refspec, url = hosted.pushUrl('person')) => repo.git('push', '--quiet', url, refspec);
  push('main');
  // Gitea takes in a first push in the background, and until then refuses pull requests and forks.
  await vi.waitUntil(async () => !(await hosted.api('person', 'GET', '')).empty, { timeout: 120_000 });

  /** Makes a commit on `from` that the checkout does not keep. */
  const commitAside = (changes, from = 'main') => {
    repo.git('switch', '--quiet', '--detach', from);
    const commit = repo.commit(changes);
    repo.git('switch', '--quiet', 'main');
    return commit;
  };
  const openPull = async (branch, changes, { base = 'main', from } = {}) => {
    push(`${commitAside(changes, from)}:refs/heads/${branch}`);
    return hosted.api('person', 'POST', '/pulls', { head: branch, base, title: branch });
  };
  /** Newest first, as `STATE NAME: DESCRIPTION`. */
  const statuses = async (commit) => {
    const history = await hosted.api('person', 'GET', `/commits/${commit}/statuses`);
    return history.toSorted((a, b) => b.id - a.id).map((s) => `${s.status} ${s.context}: ${s.description}`);
  };
  return { ...hosted, repo, push, commitAside, openPull, statuses };
}
