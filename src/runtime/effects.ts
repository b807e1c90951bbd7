import type { JournalRecord } from './journal.ts';
import type { Lease } from './lease.ts';

export type Presence = 'present' | 'absent' | 'unknown';

/** `present` and `absent` are a person's word on an effect that could not be observed. */
type EffectState = 'intended' | 'present' | 'absent' | 'done';

/** Add this to the events of a journal that records effects. */
export interface EffectEvent {
  readonly type: 'effect';
  readonly key: string;
  readonly state: EffectState;
}

export interface EffectJournal {
  readonly lease: Lease;
  readonly records: readonly JournalRecord<unknown>[];
  append(event: EffectEvent): Promise<void>;
}

/** An action on the outside world that must not happen twice. */
export interface Effect {
  /** Names the action within its journal, and is the same on every retry. */
  readonly key: string;
  /** Ends the wait for a displaced owner's action. */
  readonly signal?: AbortSignal;
  /** Whether an earlier try landed. Asked only where there was one. */
  observe(): Promise<Presence>;
  /** Resolves to the reason if it failed. It may have landed all the same, so the next try observes first. */
  act(): Promise<string | undefined>;
  /** Resolves to the reason if the post-condition does not hold. */
  check(): Promise<string | undefined>;
}

export type EffectOutcome =
  | { readonly status: 'done' | 'unknown' }
  | { readonly status: 'failed'; readonly reason: string };

/** Brings an effect about at most once, however often it is called and wherever earlier calls died. */
export async function performEffect(journal: EffectJournal, effect: Effect): Promise<EffectOutcome> {
  const { key } = effect;
  const state = effectState(journal.records, key);
  if (state === 'done') return { status: 'done' };
  const presence = state === 'intended' ? await recover(journal.lease, effect) : (state ?? 'absent');
  if (presence === 'unknown') return { status: 'unknown' };
  if (presence === 'absent') {
    await journal.append({ type: 'effect', key, state: 'intended' });
    const failure = await effect.act();
    if (failure !== undefined) return { status: 'failed', reason: failure };
  }
  const unmet = await effect.check();
  if (unmet !== undefined) return { status: 'failed', reason: unmet };
  await journal.append({ type: 'effect', key, state: 'done' });
  return { status: 'done' };
}

/** Records a person's word on whether an effect landed. The next `performEffect` goes on from there. */
export function settleEffect(journal: EffectJournal, key: string, presence: 'present' | 'absent'): Promise<void> {
  return journal.append({ type: 'effect', key, state: presence });
}

/** Undefined where the effect was never begun. */
export function effectState(records: readonly JournalRecord<unknown>[], key: string): EffectState | undefined {
  const events = records.map(({ event }) => event as Partial<EffectEvent>);
  return events.findLast((event) => event.type === 'effect' && event.key === key)?.state;
}

async function recover(lease: Lease, effect: Effect): Promise<Presence> {
  const lingerMs = lease.lingerMs();
  const presence = await effect.observe();
  if (presence !== 'absent' || lingerMs === 0) return presence;
  // A displaced owner's action may be under way. "Absent" is final only once that must have been stopped.
  await lease.sleep(lease.lingerMs(), effect.signal);
  return effect.observe();
}
