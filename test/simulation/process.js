export const TTL_MS = 3000;

const EPOCH_MS = Date.UTC(2030, 0, 1);

/** One Ratchet process. Faults strike it at the edges of its operations: before and after every read and write. */
export class SimulatedProcess {
  /** Whether a pause, a lost message or a clock jump could excuse the loss of its lease. */
  disturbed = false;
  diedMs = undefined;
  #pausedUntilMs = 0;

  constructor(world, machine) {
    this.world = world;
    this.machine = machine;
    this.pid = world.processes.push(this);
    this.startedMs = world.scheduler.nowMs;
    this.clock = {
      wallMs: () => EPOCH_MS + world.scheduler.nowMs + machine.skewMs,
      elapsedMs: () => world.scheduler.nowMs,
      sleep: (durationMs, signal) => this.wait(durationMs, signal),
    };
  }

  get isDead() {
    return this.diedMs !== undefined;
  }

  note(text) {
    this.world.scheduler.note(`p${this.pid} ${text}`);
  }

  die() {
    this.diedMs ??= this.world.scheduler.nowMs;
  }

  /** A paused process wakes late, and a dead one never. */
  wait(durationMs, signal) {
    const { scheduler } = this.world;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => reject(signal.reason);
      const wake = () => {
        if (scheduler.nowMs < this.#pausedUntilMs) return scheduler.after(this.#pausedUntilMs - scheduler.nowMs, wake);
        signal?.removeEventListener('abort', abort);
        if (!this.isDead) resolve();
      };
      signal?.addEventListener('abort', abort);
      scheduler.after(durationMs, wake);
    });
  }

  async operate(name, operation) {
    await this.#edge(`before ${name}`);
    const result = operation();
    await this.#edge(`after ${name}`);
    return result;
  }

  #edge(place) {
    const { scheduler } = this.world;
    if (this.world.strikes('crash')) {
      this.note(`crashes ${place}`);
      this.die();
    } else if (this.world.strikes('pause')) {
      this.note(`is paused ${place}`);
      this.disturbed = true;
      this.#pausedUntilMs = scheduler.nowMs + scheduler.below(4 * TTL_MS);
    }
    return this.wait(1 + scheduler.below(10));
  }
}
