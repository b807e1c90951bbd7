import { lineOf } from '../../syntax/nodes.ts';
import type { Marker } from '../../syntax/outline.ts';
import type { Rule, RuleFinding } from '../rule.ts';
import { aboutTest, testChanges, type PlacedTest } from '../test-changes.ts';

const EFFECTS = {
  skip: 'skipped',
  'expected-failure': 'expected to fail',
  focus: 'focused, so that other tests do not run',
};

export const skipMarker: Rule = {
  name: 'skip_marker',
  explanation:
    'A test that ran on the base is now skipped or expected to fail, or a test is focused so that others do not run. ' +
    'That is `review`. A skip on a new test, for a platform or a known bug, is a note, and that test proves nothing. ' +
    'Make the test pass, or say that you cannot.',
  find: (patch) => {
    const { kept, added } = testChanges(patch);
    // A marker on a suite is reported once, for an existing test where it covers one.
    const findings = new Map<string, RuleFinding>();
    for (const [old, test] of [...added.map((one) => [undefined, one] as const), ...kept]) {
      for (const { kind, node } of test.markers.filter((marker) => isNew(marker, old))) {
        const severity = old || kind === 'focus' ? 'review' : 'note';
        const what = `is ${old ? 'now' : 'new, and marked as'} ${EFFECTS[kind]}`;
        findings.set(`${test.path}:${node.startIndex}:${kind}`, aboutTest(test, severity, what, lineOf(node)));
      }
    }
    return [...findings.values()];
  },
};

function isNew({ kind }: Marker, old: PlacedTest | undefined): boolean {
  return !old?.markers.some((marker) => marker.kind === kind);
}
