import type { DeploySetting } from '../../project/sections/deploy.ts';
import type { Claim } from '../state/claim.ts';

const FIRST_PAUSE_MS = 250;

/** Asks until the answer will do or the time is up, and gives the last answer. */
export async function pollUntil<T>(
  { owned, queue, line }: Claim,
  patienceMs: number,
  ask: () => Promise<T>,
  willDo: (answer: T) => boolean,
): Promise<T> {
  const deadlineMs = performance.now() + patienceMs;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs *= 2) {
    const answer = await ask();
    const leftMs = deadlineMs - performance.now();
    if (willDo(answer) || leftMs <= 0) return answer;
    await owned.sleep(Math.min(pauseMs, line.rules.pollMs, leftMs), queue.project.host.signal);
  }
}

export function readyMsOf(deploy: DeploySetting | undefined): number {
  return (deploy?.ready_s ?? 60) * 1000;
}
