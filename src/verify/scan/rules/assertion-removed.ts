import { counted, firstLine } from '../../../base/text.ts';
import { lineOf } from '../../syntax/nodes.ts';
import { outlineHelper } from '../../syntax/outline.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { lastPart } from '../code/names.ts';
import type { ChangedFile, Patch, Rule, RuleFinding } from '../rule.ts';
import { aboutTest, testChanges, type PlacedTest } from '../test-changes.ts';

const HELPER = /^_?(assert|expect|check|verify|should)/i;

const spelling = ({ text }: Node): string => text.replace(/[\s'"`;,]/g, '');

export const assertionRemoved: Rule = {
  name: 'assertion_removed',
  explanation:
    'A test makes fewer assertions than it did, and the missing ones are in no other changed test. This is a note, ' +
    'since one deep comparison or a helper may stand for several. Mutants decide whether the test got weaker. ' +
    'It is `review` where a test is left with no assertion and no new call, and in a helper that tests call and that ' +
    'lies among the source, since the base’s version is not restored.',
  find: (patch) => {
    const { kept, added } = testChanges(patch);
    const remaining = new Set(
      [...added, ...kept.map(([, test]) => test)].flatMap(({ assertions }) => assertions.map(spelling)),
    );
    const notes = kept.flatMap(([old, test]) => {
      const lost = old.assertions.length - test.assertions.length;
      const gone = lost > 0 && old.assertions.find((node) => !remaining.has(spelling(node)));
      if (!gone) return [];
      const about = checksNothing(old, test)
        ? aboutTest(test, 'review', 'no longer asserts anything')
        : aboutTest(test, 'note', `lost ${counted(lost, 'assertion')}`);
      return { ...about, detail: firstLine(gone.text) };
    });
    return [...patch.files.flatMap((file) => guttedHelpers(file, patch)), ...notes];
  },
};

/** It has no assertion left, and calls nothing new that could assert for it. Rust's macros hide calls from a parser. */
function checksNothing(old: PlacedTest, test: PlacedTest): boolean {
  const called = ({ body, node }: PlacedTest): string[] => (body ?? node).text.match(/[\w$]+(?=!?\s*\()/g) ?? [];
  return (
    test.assertions.length === 0 && test.body !== undefined && called(test).every((name) => called(old).includes(name))
  );
}

/** Functions in source that do a test's asserting for it, and no longer make one of their assertions. */
function guttedHelpers({ path, role, old, now }: ChangedFile, { tests }: Patch): RuleFinding[] {
  if (role !== 'source' || !old || !now) return [];
  const assertionsOf = (code: Code, name: string): Node[] =>
    code.functionsNamed(name).flatMap((node) => (code.isTest(node) ? [] : outlineHelper(code, node).assertions));
  const called = tests.flatMap((test) =>
    test.calls().flatMap(({ node, name }) => (node.parent?.type === 'expression_statement' ? lastPart(name) : [])),
  );
  return [...new Set(called)]
    .filter((name) => HELPER.test(name))
    .flatMap((name) => {
      const remaining = new Set(assertionsOf(now, name).map(spelling));
      const gone = assertionsOf(old, name).find((node) => !remaining.has(spelling(node)));
      const [helper] = now.functionsNamed(name);
      const message = `tests assert through ${name}, which no longer makes one of its assertions`;
      return gone && helper
        ? { severity: 'review', file: path, line: lineOf(helper), message, detail: firstLine(gone.text) }
        : [];
    });
}
