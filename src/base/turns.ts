export type InTurn = <T>(work: () => Promise<T>) => Promise<T>;

/** Runs work one piece at a time, in the order given. */
export function takeTurns(): InTurn {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    // The caller gets the failure; the next in line only needs to know that the turn is over.
    last = result.catch(() => undefined);
    return result;
  };
}
