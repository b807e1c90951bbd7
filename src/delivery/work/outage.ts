import { systemClock } from '../../base/clock.ts';
import type { RatchetError } from '../../base/errors.ts';
import { isOutage } from '../../forges/errors.ts';
import type { Queue } from '../queue.ts';

const FIRST_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 60_000;

interface Poller {
  /** Set for a command that is to end by itself, and so does not wait. */
  readonly until?: string | undefined;
  readonly onEvent?: ((event: { readonly kind: 'trouble'; readonly error: RatchetError }) => void) | undefined;
}

/** For the first look of a process that polls. It may start before its network does, and knows no `poll_s` yet. */
export async function outlastingOutage<T>(
  queue: Queue,
  { until, onEvent }: Poller,
  look: () => Promise<T>,
): Promise<T> {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, MAX_PAUSE_MS)) {
    try {
      return await look();
    } catch (error) {
      if (until || !isOutage(error)) throw error;
      onEvent?.({ kind: 'trouble', error });
      await systemClock.sleep(pauseMs, queue.project.host.signal);
    }
  }
}
