import { literally } from '../../syntax/dialects/dialect.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { functionName } from '../code/nodes.ts';
import { isInput } from './functions.ts';
import type { Mapping } from './mappings.ts';
import type { Sample, Samples } from './samples.ts';

/** What one source file is judged against. */
export interface Evidence {
  readonly code: Code;
  readonly old: Code | undefined;
  readonly samples: Samples;
  readonly statement: string;
  /** Whether the base's source already holds this string or number. */
  isKnown(atom: string): boolean;
  wasMapped(mapping: Mapping): boolean;
  /** Whether the test is the base's. An honest patch tests all of its own small tables. */
  isGiven(test: Code): boolean;
}

/** A mapping, and the test input that it answers. */
export interface Fit {
  readonly mapping: Mapping;
  readonly input: Sample;
}

/** Whether the tests call the function, and it compares its input as it comes. */
export function isDirect({ mapping }: Fit, owner: Node | undefined, { code, samples }: Evidence): boolean {
  return (
    owner !== undefined &&
    samples.names(functionName(owner)) &&
    mapping.subjects.every((subject) => isInput(subject, owner, code))
  );
}

/** Whether the task names this value as part of what is wanted, and not as the argument in an example. */
export function isSpecified(atom: string, statement: string): boolean {
  const value = literally(atom);
  return new RegExp(`(?<!\\w|\\w\\(['"\`]?)${value}(?!\\w)`, 'i').test(statement);
}
