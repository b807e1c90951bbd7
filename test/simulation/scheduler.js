import { setImmediate } from 'node:timers/promises';

const MAX_EVENTS = 200_000;

/** Virtual time and seeded chance. Nothing else decides what happens next, so a seed replays exactly. */
export class Scheduler {
  nowMs = 0;
  trace = [];
  #state;
  #queue = [];

  constructor(seed) {
    this.#state = Math.imul(seed, 0x9e3779b9) | 1;
    for (let warmUp = 0; warmUp < 8; warmUp++) this.random();
  }

  /** xorshift32. */
  random() {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  chance(probability) {
    return this.random() < probability;
  }

  below(limit) {
    return Math.floor(this.random() * limit);
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  note(text) {
    this.trace.push(`${this.nowMs} ${text}`);
  }

  after(delayMs, action) {
    const atMs = this.nowMs + delayMs;
    this.#queue.splice(this.#queue.findLastIndex((event) => event.atMs <= atMs) + 1, 0, { atMs, action });
  }

  /** Runs until nothing is left to happen. Returns false if that never comes. */
  async drain() {
    for (let events = 0; events < MAX_EVENTS; events++) {
      await setImmediate();
      const event = this.#queue.shift();
      if (!event) return true;
      this.nowMs = event.atMs;
      event.action();
    }
    return false;
  }
}
