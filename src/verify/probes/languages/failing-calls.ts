import { callOf } from '../../syntax/nodes.ts';
import { outlineTests } from '../../syntax/outline.ts';
import type { Node, Parsed } from '../../syntax/parse.ts';

/** For each pattern of a dotted name, a call that must throw. `$&` in it stands for the name. */
export type FailingCalls = readonly (readonly [name: RegExp, call: string])[];

/**
 * A failing call of each assertion that the file's tests use. No twin can be made of `ok` or `throws`, so the sentinel
 * tries each one, and passes if one of them has been disarmed.
 */
export function failingCallsIn(
  parsed: Parsed,
  table: FailingCalls,
  isGenuine: (start: string, place: Node) => boolean,
): string[] {
  const calls = outlineTests(parsed)
    .flatMap(({ assertions }) => assertions)
    .flatMap((node) => {
      const path = callOf(node)?.path ?? [];
      const name = path.join('.');
      const row = table.find(([pattern]) => pattern.test(name));
      return row && isGenuine(path[0] ?? '', node) ? name.replace(...row) : [];
    });
  return [...new Set(calls)];
}
