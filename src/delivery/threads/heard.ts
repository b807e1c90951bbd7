/** What a process has heard of the board's comments, so that each poll asks only for the latest. */
export class Heard {
  latestMs = 0;
  /** The items that a writer has given a command on. */
  readonly commanded = new Set<number>();
  /** By item: changes whenever one of its comments is seen to. */
  readonly stamps = new Map<number, string>();
}
