import { appendFile } from 'node:fs/promises';
import type { AgentChoice } from '../../agents/agent.ts';
import { Secrets } from '../../base/secrets.ts';
import { RatchetError, messageOf } from '../../base/errors.ts';
import { counted, firstLine } from '../../base/text.ts';
import { openForge } from '../../forges/open.ts';
import type { Forge, Pull, Status } from '../../forges/ports.ts';
import { mergeCommits } from '../../git/diffs.ts';
import { resolveCommit } from '../../git/revisions.ts';
import { settingsAt } from '../../project/policy.ts';
import { openProject, type Project, type ProjectOptions } from '../../project/project.ts';
import { taskFrom } from '../../project/task.ts';
import { titleOf } from '../../search/findings.ts';
import type { Site } from '../../search/seat.ts';
import { passes, type Verdict } from '../../verify/verdict.ts';
import { openVerifier } from '../../verify/verifier.ts';
import type { VerifyOptions } from '../../verify/verify.ts';
import { ensureComment } from '../markers.ts';
import { reportOf, statusComment } from './comment.ts';
import { mergeStatusError } from './errors.ts';
import { findPull, type PullChoice } from './find-pull.ts';
import { GRADING_LIMIT_MINUTES, RUN_DIED, isOverdue, pendingState, stateOf, statusName } from './status.ts';

export interface PostStatusOptions extends Omit<VerifyOptions, 'diff'>, PullChoice {
  /** Also has an agent read a pull request that passes, and posts a second status. `true` takes the policy's. */
  readonly review?: AgentChoice | true | undefined;
}

export interface Posted {
  readonly pull: number;
  readonly commit: string;
  readonly status: Status;
  /** Why the findings could not be put in a comment. */
  readonly commentProblem: string | null;
  readonly review?: Status;
}

/** The pull request, and the name of its status. */
interface Subject {
  readonly project: Project;
  readonly forge: Forge;
  readonly pull: Pull;
  readonly name: string;
  readonly secrets: Secrets;
}

/** Grades a pull request as it would be merged, and posts the status and findings. Whatever goes wrong fails the status. */
export async function postStatus(options: PostStatusOptions = {}): Promise<Verdict & { readonly posted: Posted }> {
  // An interrupted run must still be able to say so.
  const project = await openProject({ ...options, signal: undefined });
  const forge = await forgeOf(project);
  const pull = await findPull(project, forge.host, options);
  const secrets = new Secrets();
  secrets.addNamedIn(project.host.env);
  const subject = { project, forge, pull, secrets, name: statusName(pull.base, await forge.host.defaultBranch()) };
  const limit = AbortSignal.timeout(GRADING_LIMIT_MINUTES * 60_000);
  const signal = AbortSignal.any([limit, options.signal ?? limit]);
  await forge.host.ensureStatus(pull.head, { name: subject.name, ...pendingState(Date.now()) });

  const { verdict, site } = await gradePull(subject, options, signal).catch(async (error: unknown) => {
    const isKnown = error instanceof RatchetError && !signal.aborted;
    const description = isKnown ? `No verdict: ${error.hint}` : RUN_DIED;
    const cause = limit.aborted ? `it took over ${GRADING_LIMIT_MINUTES} minutes` : messageOf(error);
    await publish(subject, { state: 'failure', description }, 'no verdict', `${cause}\n${description}`);
    throw error;
  });
  // Blanked before anything is cut to length, since half a secret cannot be told from other text.
  const findings = verdict.findings.map((found) => ({
    ...found,
    message: secrets.redact(found.message),
    detail: found.detail && secrets.redact(found.detail),
  }));
  const shown = { ...verdict, findings };
  const posted = await publish(subject, stateOf(shown), verdict.outcome, reportOf(shown));
  const review = options.review && (await postReview(subject, site, verdict, options.review));
  return { ...verdict, posted: { ...posted, ...(review && { review }) } };
}

/** A status of its own, so that a team decides for itself whether a merge needs it. */
async function postReview(
  subject: Subject,
  site: Site,
  verdict: Verdict,
  reviewer: AgentChoice | true,
): Promise<Status> {
  const { forge, pull } = subject;
  const own = { ...subject, name: `${subject.name}/review` };
  const end = async (state: Omit<Status, 'name'>, report: string): Promise<Status> =>
    (await publish(own, state, 'the reviewing agent', report || 'It found nothing.', 'review')).status;
  const fail = (why: string): Promise<Status> =>
    end({ state: 'failure', description: `No review: ${firstLine(subject.secrets.redact(why))}` }, why);
  // An agent has its login with it, and obeys the settings that it finds in a workspace.
  if (pull.isFork) return fail('no agent is let into a fork’s files');
  if (!passes(verdict.outcome)) return fail(`the verdict is ${verdict.outcome}`);
  await forge.host.ensureStatus(pull.head, { name: own.name, ...pendingState(Date.now()) });
  const { reviewAlone } = await import('../../search/consult.ts');
  return reviewAlone(site, reviewer, pull.title, verdict.tree).then(
    ({ blocking, advisory }) =>
      end(
        {
          state: blocking.length > 0 ? 'failure' : 'success',
          description: [counted(blocking.length, 'blocking finding'), ...blocking.map(titleOf)].join('; '),
        },
        [...blocking.map((text) => `Blocking: ${text}`), ...advisory].join('\n\n'),
      ),
    (error: unknown) => fail(messageOf(error)),
  );
}

async function gradePull(
  { project: { repo, host }, forge, pull }: Subject,
  { sandbox, cache, onStage, ...options }: PostStatusOptions,
  signal: AbortSignal,
): Promise<{ readonly verdict: Verdict; readonly site: Site }> {
  if (pull.isFork && sandbox === 'none') {
    const message = `pull request ${pull.id} comes from a fork, and there is no sandbox`;
    throw mergeStatusError('stranger-unconfined', message, 'run it again with the sandbox');
  }
  // The target's tip, since a pull request could fork from a commit with a laxer policy.
  const target = `refs/heads/${pull.base}`;
  const base = await resolveCommit(repo, options.base ?? (await forge.fetch(target)) ?? target);
  await forge.fetch(pull.headRef);
  const merged = await mergeCommits(repo, base.id, (await resolveCommit(repo, pull.head)).id);
  if ('problem' in merged) {
    const message = `pull request ${pull.id} conflicts with ${pull.base} in ${merged.problem}`;
    throw mergeStatusError('pull-conflicts', message, 'merge or rebase it, to resolve its conflicts');
  }
  const task = options.task === undefined ? undefined : await taskFrom(options.task);
  const project = { repo, host: { ...host, signal } };
  const verifier = await openVerifier({ project, base, task, sandbox, cache });
  const verdict = await verifier.verify(merged.tree, { onStage });
  signal.throwIfAborted();
  return { verdict, site: { project, verifier } };
}

async function publish(
  { project, forge: { host }, pull, name, secrets }: Subject,
  { state, description }: Omit<Status, 'name'>,
  heading: string,
  report: string,
  commentKey = 'verify',
): Promise<Posted> {
  const comment = async (): Promise<{ url?: string; problem?: string }> => {
    // The comment belongs to the newest commit's run.
    if ((await host.pull(pull.id))?.head !== pull.head) return {};
    return ensureComment(host, pull.id, commentKey, statusComment(heading, pull.head, secrets.redact(report)));
  };
  const { url, problem } = await comment().catch((error: unknown) => ({ url: undefined, problem: messageOf(error) }));
  const status = { name, state, description: secrets.redact(description), url: url || undefined };
  await host.ensureStatus(pull.head, status);
  // Tells the workflow that it need not fail the status itself.
  const stepOutput = project.host.env['GITHUB_OUTPUT'];
  if (stepOutput) await appendFile(stepOutput, 'posted=true\n');
  return { pull: pull.id, commit: pull.head, status, commentProblem: problem ?? null };
}

/** Fails each pending status of an open pull request whose run was killed before it could. */
export async function failOverdueStatuses(
  options: ProjectOptions = {},
): Promise<{ readonly failed: readonly number[] }> {
  const { host } = await forgeOf(await openProject(options));
  const failed: number[] = [];
  for (const { id, head } of (await host.pulls()).filter(({ state }) => state === 'open')) {
    for (const { name } of (await host.statuses(head)).filter((status) => isOverdue(status, Date.now()))) {
      await host.ensureStatus(head, { name, state: 'failure', description: RUN_DIED });
      failed.push(id);
    }
  }
  return { failed };
}

async function forgeOf(project: Project): Promise<Forge> {
  return openForge(project, { settings: await settingsAt(project.repo, 'HEAD') });
}
