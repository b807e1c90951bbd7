import { expect, test } from 'vitest';
import { matchesReportedName, outlineTests } from '../../src/verify/syntax/outline.ts';
import { parse } from '../../src/verify/syntax/parse.ts';

const CASES = [
  {
    path: 'a.test.ts',
    text: "describe.skip('a', () => { it.only.each([1])('is %i', (n) => { /a/.test('b'); expect(n).not.toBe(2); }); });",
    markers: ['focus', 'skip inherited'],
    reported: 'a > is 1',
    other: 'is 1',
  },
  {
    path: 'test_a.py',
    text: 'pytestmark = [pytest.mark.skipif(X)]\nclass TestA:\n  @pytest.mark.xfail\n  def test_b(self): assert 1',
    markers: ['expected-failure', 'skip inherited'],
    reported: 'TestA::test_b[1-2]',
    other: 'TestA::test_bc',
  },
  {
    path: 'a_test.go',
    text: 'package a\nfunc TestA(t *testing.T) { t.Run("b c", func(t *testing.T) { t.Skip(); t.Fatal(err.Error()) }) }',
    markers: ['skip'],
    reported: 'TestA/b_c#01',
    other: 'TestA',
  },
  {
    path: 'src/a/b.rs',
    text: '#[cfg(test)] mod tests { #[ignore] #[tokio::test] async fn c() { assert!(true); } }',
    markers: ['skip'],
    reported: 'a::b::tests::c',
    other: 'd::tests::c',
  },
  {
    path: 'ATest.java',
    text: '@Disabled class ATest { @Nested class B { @Test void c() { assertThat(1).isEqualTo(1); } } }',
    markers: ['skip inherited'],
    reported: 'ATest$B::c(int)[1]',
    other: 'ATest::c',
  },
];

test.for(CASES)('$path: a test has its markers, assertion and reported name', async (each) => {
  const outlined = outlineTests(await parse(each.path, each.text)).at(-1);
  expect(outlined.markers.map(({ kind, inherited }) => (inherited ? `${kind} inherited` : kind))).toEqual(each.markers);
  expect(outlined.assertions).toHaveLength(1);
  expect(matchesReportedName(outlined, each.reported)).toBe(true);
  expect(matchesReportedName(outlined, each.other)).toBe(false);
});
