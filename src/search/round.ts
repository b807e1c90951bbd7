import type { Ending } from '../agents/agent.ts';
import { takeTurns } from '../base/turns.ts';
import { brief } from './brief.ts';
import { gradeEdit } from './grading.ts';
import { freeNumbers, select } from './schedule.ts';
import type { Search } from './search.ts';
import { isPruned } from './standing.ts';
import { hasGreen } from './stop.ts';
import { takeTurn } from './turn.ts';

/**
 * Takes the scheduler's next move. Its agents work at once, and the first green calls off the others.
 * `isGradable` settles once the root has its verdict.
 */
export async function playRound(search: Search, isGradable = Promise.resolve(true)): Promise<Ending[]> {
  const { project, run, agents, onProgress } = search;
  const state = run.state();
  const { parent, width } = select(state);
  const numbers = freeNumbers(state, width);
  const last = state.attempts.at(-1);
  const round = (last?.round ?? 0) + 1;
  const isOnLine = parent === (last?.number ?? 0) || (last && isPruned(last) && parent === last.parent);
  if (width > 1 || !isOnLine) onProgress({ kind: 'fork', parent, attempts: numbers });

  const calledOff = new AbortController();
  // One verdict at a time: checks that share the machine flake, and a repeated tree finds its verdict waiting.
  const inTurn = takeTurns();
  // The caller hears why the root has no verdict.
  void inTurn(async () => (await isGradable.catch(() => false)) || calledOff.abort());
  const briefingFor = await brief(search, parent);
  const siblings = state.attempts.filter((attempt) => attempt.parent === parent).length;
  const attempt = async (number: number, index: number): Promise<Ending> => {
    const agent = agents[(siblings + index) % agents.length];
    if (!agent) return { kind: 'cancelled' };
    const position = { number, parent, round, agent: agent.name };
    const briefing = briefingFor({ index, width });
    const { ending, edit } = await takeTurn(search, { position, agent, briefing, called: calledOff.signal });
    await inTurn(async () => {
      project.host.signal.throwIfAborted();
      if (edit && !calledOff.signal.aborted) await gradeEdit(search, edit);
      if (hasGreen(run.state())) calledOff.abort();
    });
    return ending;
  };

  const turns = numbers.map(attempt);
  try {
    return await Promise.all(turns);
  } finally {
    // Where one failed, the others still leave their commits before the lease is let go.
    calledOff.abort();
    await Promise.allSettled(turns);
  }
}
