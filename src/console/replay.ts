import type { JournalRecord } from '../runtime/journal.ts';
import { stateOf, type RunEvent, type RunState } from '../search/state.ts';
import { clamp } from './text.ts';

/** Records play at an even pace: slow enough to read, and for a long run fast enough to end within a minute. */
const RECORD_MS = 500;
const MAX_LENGTH_MS = 60_000;
const MAX_SPEED = 16;

export interface Replay {
  readonly records: readonly JournalRecord<RunEvent>[];
  /** How many records have been played. It has a fraction between two. */
  readonly position: number;
  readonly state: RunState;
  readonly isPlaying: boolean;
  readonly speed: number;
}

export function startReplay(state: RunState, records: Replay['records']): Replay {
  return seek({ records, state, position: records.length, isPlaying: true, speed: 1 }, 1);
}

export function seek(replay: Replay, to: number): Replay {
  const { records, state, isPlaying } = replay;
  const position = clamp(to, 1, records.length);
  const isSameRecord = Math.floor(position) === Math.floor(replay.position);
  return {
    ...replay,
    position,
    state: isSameRecord ? state : (stateOf(state.id, records.slice(0, position)) ?? state),
    isPlaying: isPlaying && position < records.length,
  };
}

export function play(replay: Replay, forMs: number): Replay {
  const recordMs = Math.min(RECORD_MS, MAX_LENGTH_MS / replay.records.length);
  return seek(replay, replay.position + (forMs * replay.speed) / recordMs);
}

export function isOver({ position, records }: Replay): boolean {
  return position >= records.length;
}

export function atSpeed(replay: Replay, factor: number): Replay {
  return { ...replay, speed: clamp(replay.speed * factor, 1 / 4, MAX_SPEED) };
}
