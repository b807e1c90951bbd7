import type { Binding } from '../../syntax/bindings.ts';
import type { Edit } from '../../syntax/nodes.ts';
import type { OutlinedTest } from '../../syntax/outline.ts';
import type { Node, Parsed } from '../../syntax/parse.ts';

/** One expression. Inside a Rust macro it is a run of tokens; anywhere else, a single node. */
export type Operand = readonly Node[];

/** A check that fails its test unless two values are exactly equal. */
export interface Equality {
  /** The whole check, with its failure message. */
  readonly node: Node;
  /** The side that usually holds the expected value comes first. */
  readonly sides: readonly [Operand, Operand];
  /** The second side is only an input to what is compared, so changing it proves nothing. */
  readonly isOneWay?: boolean;
}

/** An index or a field name. */
export type Key = number | string;

/** How a parameter gets its values: from each row of a table, at a path. */
export interface Column {
  readonly table: Node;
  readonly path: readonly Key[];
  /** The runner puts these values into the names of the tests. */
  readonly isInNames: boolean;
}

/** An expected value that is read from a variable. */
interface Reference {
  readonly operand: Operand;
  readonly text: string;
  readonly binding: Binding;
  /** Nothing else reads it. */
  readonly isExclusive: boolean;
  /** Source text for a value that it never has; undefined where it only holds booleans. */
  readonly other: string | undefined;
}

interface SentinelWords {
  /** Lower-case letters and digits, starting with a letter. */
  readonly name: string;
  readonly actual: string;
  readonly expected: string;
}

interface Sentinel {
  readonly title: string;
  readonly edit: Edit;
}

/** How probes are written in one language. */
export interface Prober {
  /** The exact comparisons that an assertion makes. None where its failure might not fail the test. */
  equalities(parsed: Parsed, test: OutlinedTest, assertion: Node): Equality[];
  /** Whether `inner` always runs, and its failure gets out, when `outer` runs. Blocks and loops are judged elsewhere. */
  runsThrough?(parsed: Parsed, outer: Node, inner: Node): boolean;
  /** False where a failure in the test's body might not fail the test. */
  runsAsWritten?(test: OutlinedTest): boolean;
  columnOf?(parsed: Parsed, binding: Binding): Column | undefined;
  /** Changes an expected value where it is read, when it cannot be changed where it is written. */
  substitute?(reference: Reference, test: OutlinedTest): Edit | undefined;
  /** `passing` are those of the file's tests that are known to run. */
  sentinel(parsed: Parsed, passing: readonly OutlinedTest[], words: SentinelWords): Sentinel | undefined;
}

export function equalityOf(node: Node, expected: Node | undefined, actual: Node | undefined): Equality[] {
  return expected && actual ? [{ node, sides: [[expected], [actual]] }] : [];
}

export function replacingOperand(operand: Operand, text: string): Edit {
  return { start: operand[0]?.startIndex ?? 0, end: operand.at(-1)?.endIndex ?? 0, text };
}

export function textOf({ text }: Parsed, operand: Operand): string {
  const { start, end } = replacingOperand(operand, '');
  return text.slice(start, end);
}

/** The runs of tokens between a token tree's separators. */
export function splitTokens(tokens: readonly Node[], separator: string): Operand[] {
  const runs: Node[][] = [[]];
  for (const token of tokens) {
    if (token.type === separator) runs.push([]);
    else if (!token.type.endsWith('comment')) runs.at(-1)?.push(token);
  }
  return runs.filter((run) => run.length > 0);
}

export const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
