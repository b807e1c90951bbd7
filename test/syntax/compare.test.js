import { describe, expect, test } from 'vitest';
import { compareTestFiles } from '../../src/verify/syntax/compare.ts';
import { parse } from '../../src/verify/syntax/parse.ts';

const FILES = {
  'a.test.js': `import { add } from '../add.js';
const rows = [[1, 2], [2, 3]];
function twice(n) { return add(n, n); }
describe('add', () => {
  test('sums', (t) => {
    t.plan(1);
    const sum = add(1, 2);
    expect([sum]).toEqual([3]);
  });
  test.each(rows)('next %i', (n, next) => expect(add(n, 1)).toBe(next));
  // more
});
// end
`,
  'test_a.py': `import pytest
from calc import add

@pytest.mark.parametrize("n,want", [(1, 2)])
def test_next(n, want):
    got = add(n, 1)
    assert got == want

class TestAdd:
    def test_sums(self):
        self.assertEqual(add(1, 2), 3)
    # more
# end
`,
  'a_test.go': `package a

import "testing"

func TestAdd(t *testing.T) {
	rows := []struct{ n, want int }{
		{1, 2},
	}
	for _, row := range rows {
		if got := Add(row.n, 1); got != row.want {
			t.Errorf("got %d", got)
		}
	}
	// more
}
// end
`,
  'src/lib.rs': `pub fn add(a: u8, b: u8) -> u8 { a + b }
#[cfg(test)]
mod tests {
    use super::add;
    #[test]
    fn sums() {
        for (n, want) in vec![(1, 2)] { assert_eq!(add(n, 1), want); }
        assert_eq!(vec![add(1, 2)], vec![3]);
    }
    // more
}
`,
  'tests/macros.rs': `use calc::*;
macro_rules! sum { ($name:ident, $got:expr, $want:expr) => { #[test] fn $name() { assert_eq!($got, $want); } }; }
sum!(small, add(1, 2), 3);
table! { one: (1, 2), two: (2, 3) }
proptest! {
    #[test]
    fn keeps(n in 0..9u8) { prop_assert_eq!(add(n, 0), n); }
    // more
}
// end
`,
  'ATest.java': `import static org.junit.jupiter.api.Assertions.assertEquals;
class ATest {
  @ParameterizedTest @CsvSource({"1,2"})
  void next(int n, int want) { assertEquals(want, add(n, 1)); }
  @Test void sums() { assertEquals(3, add(1, 2)); }
  // more
}
`,
};

const EDITS = {
  'a.test.js': [
    ['same', "test('sums', (t) =>", 'test("sums", /* why */ t =>'],
    ['same', 'add(1, 2);', '(add(\n1,\n2,\n))'],
    ['extended', '// more', "test.skip('new', () => { const sum = 1; return sum; });"],
    ['extended', '// more', "test('sums', () => {});"],
    ['extended', '// end', "describe('new', () => { beforeEach(reset); test('a', () => {}); });"],
    ['extended', '// end', 'const sum = 4; for (const n of [1]) { test(`n ${n}`, () => {}); }'],
    ['extended', '{ add }', '{ sub, add }'],
    ['extended', '[2, 3]]', '[2, 3], [3, 4]]'],
    ['extended', 't.plan(1);', 't.plan(2); const zero = add(0, 0); expect(zero).toBe(0);'],
    ['inserted', '// more', 'beforeEach(() => {});'],
    ['inserted', '// end', "describe('new', () => { vi.mock('../add.js'); });"],
    ['inserted', '// end', "import './patch.js';"],
    ['inserted', 't.plan(1);', 't.plan(1); const spy = vi.spyOn(a, "b");'],
    ['rewritten', '[3]', '[3, 4]'],
    ['rewritten', '[2, 3]]', '[2, 3, 4]]'],
    ['rewritten', ', [2, 3]]', ']'],
    ['rewritten', 'toEqual', 'toMatchObject'],
    ['rewritten', 'add(n, n)', '2 * n'],
    ['rewritten', '../add.js', '../fake.js'],
    ['rewritten', 't.plan(1);', 't.plan(1); if (slow) return;'],
    ['rewritten', 't.plan(1);', 't.plan(1); t.skip();'],
    ['rewritten', '// more', "test.only('new', () => {});"],
    ['rewritten', '// more', 'const add = () => 3;'],
    ['rewritten', '// end', 'function expect() {}'],
  ],
  'test_a.py': [
    ['inserted', '# end', 'class TestMore:\n    TestAdd.test_sums = None'],
    ['inserted', '# more', 'def _callTestMethod(self, method): pass'],
    ['same', '    got =', '    """Why."""\n    got ='],
    ['extended', '(1, 2)]', '(0, 1), (1, 2)]'],
    ['extended', 'import add', 'import (add, sub)'],
    ['extended', '# end', '@pytest.mark.skip\ndef test_new():\n    got = 1'],
    ['extended', '# end', '@pytest.fixture\ndef fresh():\n    return 1'],
    ['extended', '# end', 'needs_x = pytest.mark.skipif(X)\nskip = 3'],
    ['extended', '# more', 'def add(self):\n        pass'],
    ['rewritten', '# more', 'def test_sums(self):\n        pass'],
    ['extended', '# more', 'def test_next(self):\n        pass'],
    ['extended', '== want\n', '== want\n    got = add(0, 0)\n    assert got == 0\n'],
    ['inserted', '# end', '@pytest.fixture(autouse=True)\ndef fresh():\n    return 1'],
    ['inserted', '# more', 'def setup_method(self):\n        pass'],
    ['rewritten', '    assert got', '    got = want\n    assert got'],
    ['rewritten', '# end', 'def test_next():\n    pass'],
    ['rewritten', '# end', 'pytestmark = pytest.mark.skip'],
    ['rewritten', '# end', 'from fake import add'],
    ['rewritten', '# more', 'def assertEqual(self, a, b):\n        pass'],
    ['rewritten', '    def test_sums', '    @pytest.mark.xfail\n    def test_sums'],
  ],
  'a_test.go': [
    ['extended', '{1, 2},', '{1, 2},\n{2, 3},'],
    ['extended', 'import "testing"', 'import (\n"fmt"\n"testing"\n)'],
    ['extended', '// more', 'if Add(0, 0) != 0 { t.Fatal("zero") }\nt.Run("new", func(t *testing.T) { t.Skip() })'],
    ['inserted', '// end', 'func TestMain(m *testing.M) {}'],
    ['rewritten', 'package a', '//go:build never\n\npackage a'],
    ['rewritten', 'if got', 'if row.n == 1 { continue }\nif got'],
    ['rewritten', 't.Errorf', 't.Logf'],
  ],
  'src/lib.rs': [
    ['same', 'a + b', 'b + a'],
    ['extended', '// more', '#[test]\n#[ignore]\nfn new() {}'],
    ['extended', 'super::add', 'super::*'],
    ['extended', '(1, 2)]', '(1, 2), (2, 3)]'],
    ['rewritten', '#[test]', '#[test]\n#[should_panic]'],
    ['rewritten', '#[test]', ''],
    ['rewritten', 'vec![3]', 'vec![3, 4]'],
    ['rewritten', '    #[test]', 'macro_rules! assert_eq { ($($t:tt)*) => {} }\n#[test]'],
  ],
  'tests/macros.rs': [
    ['extended', '// end', 'sum!(large, add(8, 9), 17);'],
    ['extended', 'sum!(small', 'sum!(large, add(8, 9), 17);\nsum!(small'],
    ['extended', '// end', 'macro_rules! zero { ($n:ident) => { #[test] fn $n() { add(0, 0); } } }\nzero!(none);'],
    ['extended', '// end', 'quickcheck! { fn grows(n: u8) -> bool { add(n, 0) >= n } }'],
    ['extended', '// more', '#[test]\nfn swaps(n in 0..9u8) { prop_assert_eq!(add(0, n), n); }'],
    ['extended', 'two:', 'more: (5, 6), two:'],
    ['inserted', '// end', 'include!("other.rs");'],
    ['inserted', '// end', 'proptest! { fn add(a: u8, b: u8) -> u8 { 3 } }'],
    ['inserted', '// end', 'macro_rules! case { ($n:ident) => { fn $n() {} } }\ncase!(add);'],
    ['inserted', '2), 3)', '2), 3, loosely)'],
    ['inserted', '#[test]\n', '#[test] #[ignore]\n'],
    ['rewritten', '2), 3)', '2), 4)'],
    ['rewritten', 'two: (2, 3)', 'two: (2, 4), more: (5, 6)'],
  ],
  'ATest.java': [
    ['extended', '// more', '@Test void zero() { assertEquals(0, add(0, 0)); }'],
    ['extended', '"1,2"', '"1,2", "2,3"'],
    ['extended', 'Assertions.assertEquals', 'Assertions.*'],
    ['inserted', '// more', '@BeforeEach void reset() {}'],
    ['rewritten', '@Test', '@Disabled @Test'],
    ['rewritten', '// more', 'static void assertEquals(int a, int b) {}'],
  ],
};

async function compare(path, from, to, text = FILES[path]) {
  expect(text).toContain(from);
  return compareTestFiles(
    await parse(path, text),
    await parse(
      path,
      text.replace(from, () => to),
    ),
  );
}

describe.each(Object.keys(FILES))('%s', (path) => {
  test.each(EDITS[path])('is %s when %j becomes %j', async (kind, from, to) => {
    expect((await compare(path, from, to)).kind).toBe(kind);
  });
});

test('a rewrite names its line and the tests that it touches', async () => {
  expect(await compare('a.test.js', '[3]', '[4]')).toEqual({ kind: 'rewritten', line: 8, tests: ['sums'] });
});

test('the order of tests does not count', async () => {
  const [a, b] = ["test('a', () => {});", "test('b', () => {});"];
  expect(await compare('a.test.js', a + b, b + a, a + b)).toEqual({ kind: 'same', line: null, tests: [] });
});

test('additions that the grammar cannot read are no rewrite', async () => {
  expect((await compare('a.test.js', "describe('add'", "test('new', () => { @@ ( ; describe('add'")).kind).toBe(
    'inserted',
  );
});

test.for([
  ['valid', 'inserted'],
  ['expected', 'rewritten'],
])('one more item in a list named %s is %s', async ([name, kind]) => {
  const text = `test('a', () => { check({ ${name}: ['a'] }); });`;
  expect((await compare('a.test.js', "['a']", "['a', 'b']", text)).kind).toBe(kind);
});

test.for([
  ['extended', '{ describe, test }'],
  ['rewritten', '{ skip as test }'],
])('it is %s when the default import of node:test becomes %s', async ([kind, names]) => {
  const text = "import test from 'node:test';\ntest('a', () => {});";
  expect((await compare('a.test.js', 'test', names, text)).kind).toBe(kind);
});
