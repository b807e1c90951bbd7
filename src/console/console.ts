import { once } from 'node:events';
import { basename } from 'node:path';
import { followQueue } from '../delivery/follow.ts';
import type { Paint } from '../display/style.ts';
import type { Repository } from '../git/repository.ts';
import { openProject, type Project, type ProjectOptions } from '../project/project.ts';
import { changesOf, followRuns } from '../search/follow.ts';
import { findRun, readRecords } from '../search/store.ts';
import { shownRun, withRuns, type Model, type Notice } from './model.ts';
import { play, startReplay } from './replay.ts';
import { Session, load } from './session.ts';
import { sizeOf, type Streams } from './terminal.ts';

const TICK_MS = 100;
/** How often the time of a run under way moves on. */
const CLOCK_MS = 1000;

export interface ConsoleOptions extends ProjectOptions, Streams {
  readonly paint: Paint;
  /** Defaults to the latest, and then to each that begins. */
  readonly run?: string | undefined;
  readonly replay?: boolean | undefined;
}

/** Takes the terminal until a person quits or the signal aborts. Returns what their actions came to. */
export async function openConsole(options: ConsoleOptions): Promise<readonly Notice[]> {
  const project = await openProject(options);
  const { repo, host } = project;
  const named = options.run !== undefined || options.replay ? await findRun(repo, options.run) : undefined;
  const replay = named && options.replay ? startReplay(named, await readRecords(repo, named.id)) : undefined;
  host.signal.throwIfAborted();

  const session = new Session(project, options, {
    paint: options.paint,
    size: sizeOf(options.stdout),
    nowMs: Date.now(),
    repoName: basename(repo.root),
    replay,
    view: 'tree',
    runId: named?.id,
    isPinned: named !== undefined,
    isAside: false,
    chosen: {},
    scrolled: {},
  });
  const close = (): void => session.close();
  host.signal.addEventListener('abort', close, { signal: session.signal });
  // A terminal that goes away need not send a signal.
  options.stdin.once('end', close).on('error', close);
  const ticks = setInterval(() => tick(session), TICK_MS);
  const feeds = replay ? [] : [feedRuns(session, repo), feedQueue(session, project)];
  Promise.all(feeds).catch((error: unknown) => session.close({ error }));

  await once(session.signal, 'abort');
  clearInterval(ticks);
  if (session.model.busy) options.stdout.write(`${session.model.busy}…\n`);
  await session.settle();
  return session.log;
}

async function feedRuns(session: Session, repo: Repository): Promise<void> {
  for await (const runs of changesOf(followRuns(repo), session.signal))
    session.update({ ...withRuns(session.model, runs), nowMs: Date.now() });
}

/** The queue is read only while it is on the screen: at its own pace, and straight after an action. */
async function feedQueue(session: Session, project: Project): Promise<void> {
  const read = followQueue({ ...project, host: { ...project.host, signal: session.signal } });
  let actions = 0;
  const look = async (): Promise<Model['queue']> => {
    const { view, queue } = session.model;
    if (view !== 'queue' && view !== 'item') return queue;
    const hasActed = actions < session.log.length;
    actions = session.log.length;
    const { value = queue?.value, problem } = await load(read(hasActed));
    return queue && value === queue.value && problem === queue.problem ? queue : { value, problem };
  };
  for await (const queue of changesOf(look, session.signal, TICK_MS)) session.update({ queue });
}

/** An idle console draws nothing. */
function tick(session: Session): void {
  const { model } = session;
  const nowMs = Date.now();
  if (model.replay?.isPlaying) session.update({ replay: play(model.replay, TICK_MS) });
  else if (nowMs - model.nowMs >= CLOCK_MS && shownRun(model)?.status === 'running') session.update({ nowMs });
}
