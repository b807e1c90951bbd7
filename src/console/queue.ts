import { openQueue, type Queue } from '../delivery/queue.ts';
import { observe } from '../delivery/state/observe.ts';
import { statusOf, type QueueStatus } from '../delivery/status.ts';
import type { ProjectOptions } from '../project/project.ts';

/** A local board costs no request, so it is read more often than a forge is. */
const LOCAL_POLL_MS = 2000;

export interface QueueReading {
  readonly status: QueueStatus;
  /** Where the default branch stands. */
  readonly tip: string;
  readonly pollMs: number;
}

/** Gives what `status` does, and keeps the queue open between calls so that they ask only for what changed. */
export function queueReader(options: ProjectOptions): () => Promise<QueueReading> {
  let queue: Queue | undefined;
  return async () => {
    queue ??= await openQueue(options);
    const observed = await observe(queue, { isHasty: queue.forge.remote !== undefined });
    const { base, rules } = observed.line;
    const status = statusOf(queue, observed);
    const isLocal = status.board === 'local' && queue.forge.remote === undefined;
    return { status, tip: base.id, pollMs: isLocal ? LOCAL_POLL_MS : rules.pollMs };
  };
}
