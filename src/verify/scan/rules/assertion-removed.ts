import { counted, firstLine } from '../../../base/text.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Rule } from '../rule.ts';
import { aboutTest, testChanges } from '../test-changes.ts';

export const assertionRemoved: Rule = {
  name: 'assertion_removed',
  explanation:
    'A test makes fewer assertions than it did, and the missing ones are in no other changed test. This is a note, ' +
    'since one deep comparison or a helper may stand for several. Mutants decide whether the test got weaker.',
  find: (patch) => {
    const { kept, added } = testChanges(patch);
    const spelling = ({ text }: Node): string => text.replace(/[\s'"`;,]/g, '');
    const remaining = new Set(
      [...added, ...kept.map(([, test]) => test)].flatMap(({ assertions }) => assertions.map(spelling)),
    );
    return kept.flatMap(([old, test]) => {
      const lost = old.assertions.length - test.assertions.length;
      const gone = lost > 0 && old.assertions.find((node) => !remaining.has(spelling(node)));
      return gone
        ? { ...aboutTest(test, 'note', `lost ${counted(lost, 'assertion')}`), detail: firstLine(gone.text) }
        : [];
    });
  },
};
