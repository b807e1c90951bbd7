import { takeTurns } from '../../base/turns.ts';

/** Work that is done early on a spare core, one piece at a time, in the hope that it will be asked for. */
export class Lookahead<Result> {
  readonly #inTurn = takeTurns();
  readonly #waiting = new Set<string>();
  readonly #begun = new Map<string, Promise<Result | undefined>>();
  #dropped = new AbortController();

  add(key: string, work: (signal: AbortSignal) => Promise<Result | undefined>): void {
    this.#waiting.add(key);
    void this.#inTurn(async () => {
      if (!this.#waiting.delete(key)) return;
      // Whoever needs the result does the work again, and meets its error then.
      const result = work(this.#dropped.signal).catch(() => undefined);
      this.#begun.set(key, result);
      await result;
    });
  }

  /** Undefined where the work has not begun or gave nothing, and is now the caller's to do. */
  take(key: string): Promise<Result | undefined> | undefined {
    this.#waiting.delete(key);
    return this.#begun.get(key);
  }

  /** Ends all that nobody asked for. */
  async drop(): Promise<void> {
    this.#waiting.clear();
    this.#dropped.abort();
    this.#dropped = new AbortController();
    await Promise.all(this.#begun.values());
    this.#begun.clear();
  }
}
