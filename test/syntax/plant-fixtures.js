import { expect } from 'vitest';
import { plantProbes } from '../../src/verify/probes/plant.ts';
import { parse } from '../../src/verify/syntax/parse.ts';

// Every test here passes. Those with "twin" in their names must get a twin, and the others must not.

const SUBJECT = 'const id = (value) => value;';

const EXPECT_TESTS = `${SUBJECT}
const rows = [[1, 2], [2, 3]]
describe('values', () => {
  test('twin number', () => expect(id(-1.5)).toBe(-1.5));
  test('twin lines', () => { expect(id('a\\nb')).toBe(\`a
b\`); });
  test('twin object', () => { expect(id({ a: 1, b: [] })).toEqual({ a: expect.any(Number), b: [] }); });
  test('twin null', () => { expect(id(null)).toBe(null); });
  test('twin boolean', () => { expect(id(true)).toBe(true); });
  test('twin awaited', async () => { await expect(Promise.resolve(1)).resolves.toBe(1); });
  test('twin constant that feeds the call', () => { const expected = 'a'; expect(id(expected)).toBe(expected); });
});
test.each(rows)('twin row %i gives %i', (n, next) => { expect(n + 1).toBe(next); });
test.each([{ n: 1, want: 2 }])('twin object row $n', ({ n, want }) => { expect(n + 1).toBe(want); });
for (const [n, next] of rows) test(\`twin looped \${next}\`, () => { expect(n + 1).toBe(next); });
test('twin forEach', () => { [[1, 2]].forEach(([n, next]) => { expect(n + 1).toBe(next); }); });
test('negated', () => { expect(id(1)).not.toBe(2); });
test('twin tolerance', () => { expect(id(1)).toBeCloseTo(1); });
test('wide tolerance', () => { expect(id(1)).toBeCloseTo(1, -9); });
const compare = (value, want) => { expect(id(value)).toBe(want); };
const compareIf = (value, want) => { if (value) expect(value).toBe(want); };
test('twin helper', () => { compare(1, 1); });
test('conditional helper', () => { compareIf(0, 1); });
test('condition', () => { if (id(false)) expect(1).toBe(2); });
test('caught', () => { try { expect(1).toBe(2); } catch {} });
test('empty loop', () => { for (const n of id([])) expect(n).toBe(2); });
test('emptied table', () => { const ns = [1]; ns.pop(); for (const n of ns) expect(n).toBe(2); });
test('callback', () => { id(() => expect(1).toBe(2)); });
test('early return', () => { if (id(true)) return; expect(1).toBe(2); });
test('overridden', () => { expect(id({ a: 2 })).toEqual({ a: 1, ...id({ a: 2 }) }); });
test('fake', () => { const expect = () => ({ toBe() {} }); expect(1).toBe(2); });
test('reversed matcher', () => { expect(expect.anything()).toEqual(1); });
test('same title', () => { expect(1).toBe(1); });
test('same title', () => {})`;

export const FIXTURES = {
  node: [
    'a.test.mjs',
    `import assert, { deepEqual } from 'node:assert';
import { describe, it, test } from 'node:test';
${SUBJECT}
describe('suite', () => { it('twin loose', () => { assert.equal(id(0), ''); }); });
test('twin reversed', () => { deepEqual([1, 'a'], id([1, 'a'])); });
test('twin context', (t) => { const want = { a: 1 }; t.assert.deepStrictEqual(id({ a: 1 }), want); });
test('twin table', () => { for (const row of [{ n: 1, out: 2 }]) assert.strictEqual(row.n + 1, row.out); });
test('twin finally', () => { try { assert.strictEqual(id(1), 1); } finally { id(); } });
test('throws', () => { assert.throws(() => assert.equal(1, 2)); });
test('filled in later', () => { const seen = []; seen.push(1); deepEqual(seen, id(seen)); });
`,
  ],
  vitest: [
    'a.test.mjs',
    `import { describe, expect, test } from 'vitest';\n${EXPECT_TESTS}`.replace(/.*reversed matcher.*\n/, ''),
  ],
  jest: ['a.test.cjs', EXPECT_TESTS],
  mocha: [
    'a.test.cjs',
    `const assert = require('assert').strict;
${SUBJECT}
describe('suite', function () {
  it('twin done', function (done) { assert.equal(id('a'), 'a'); done(); });
  it('twin empty', function () { assert.deepEqual(id({}), {}); });
  it('truthy', function () { assert.ok(id(1)); });
});
`,
  ],
  tape: [
    'a.test.cjs',
    `const test = require('tape');
${SUBJECT}
test('twin planned', (t) => { t.plan(1); t.same(id([1]), [1], 'message'); });
test('skipped check', (t) => { t.equal(1, 2, 'message', { skip: true }); t.end(); });
`,
  ],
  pytest: [
    'test_a.py',
    `import contextlib, unittest
from unittest import mock
import pytest

def same(value): return value

class Prefix:
    def __init__(self, start): self.start = start
    def __eq__(self, other): return other.lower().startswith(self.start)

class Above:
    def __init__(self, limit): self.limit = limit
    def __eq__(self, other): return other > self.limit

def prefix(start): return Prefix(start)

def test_twin_dict(): assert same({"a": (1, None), "b": 2}) == {"a": (1, None), "b": mock.ANY}
def test_twin_reversed(): assert b"a" == same(b"a") and same(1)
def test_twin_set(): assert same({1, 2}) == {2, 1}
def test_twin_empty(): assert same(()) == ()
def test_twin_boolean(): assert same(True) is True
def test_twin_prefix(): assert prefix("a") == "Ab"

@pytest.mark.parametrize("n,expected", [(1, 2), pytest.param(2, 3, id="two")])
def test_twin_rows(n, expected):
    got = n + 1
    assert got == expected

def test_twin_loop():
    for n, out in [(1, [1]), (2, [2])]:
        assert [n] == out

def test_own_equality(): assert Above(1) == 2
def test_stand_in(): assert same(mock.ANY) == 2
def test_twin_tolerance(): assert same(1.0) == pytest.approx(1.0)
def test_wide_tolerance(): assert same(1.0) == pytest.approx(1.0, abs=1e9)
def compare(value, want): assert same(value) == want
def compare_echo(want): assert same(want) == want
def test_twin_helper(): compare(1, 1)
def test_helper_of_input(): compare_echo(1)
def test_chain(): assert 1 == 2 or same(1)
def test_flags(): assert same({True, False}) == {True, False}

def test_suppressed():
    with contextlib.suppress(AssertionError):
        assert same(1) == 2

def test_raises():
    with pytest.raises(AssertionError):
        assert same(1) == 2

def test_redefined(): assert same(1) == 2
def test_redefined(): pass

class TestCase(unittest.TestCase):
    def test_twin_method(self):
        self.assertEqual(same("a"), """a""")
`,
  ],
  go: [
    'a_test.go',
    `package a

import (
	"reflect"
	"testing"
)

func next(n uint8) uint8 { return n + 1 }

func TestTwinPlain(t *testing.T) {
	if got, want := next(200), uint8(201); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestTwinRows(t *testing.T) {
	rows := []struct {
		n    uint8
		want []uint8
	}{{1, []uint8{2}}, {n: 2, want: []uint8{3}}}
	for _, row := range rows {
		if got := []uint8{next(row.n)}; !reflect.DeepEqual(got, row.want) {
			t.Fatalf("want %v", row.want)
		}
	}
}

func TestFed(t *testing.T) {
	want := uint8(2)
	if next(want-1) != want {
		t.Fail()
	}
}

func TestLogged(t *testing.T) {
	if next(1) != 3 {
		t.Log("odd")
	}
}

func TestBoth(t *testing.T) {
	if next(1) != 3 && next(1) != 2 {
		t.Fail()
	}
}
`,
  ],
  rust: [
    'src/lib.rs',
    `pub const LIMIT: u8 = 9;
pub fn next(n: u8) -> u8 { n + 1 }
#[cfg(test)]
mod tests {
    use super::*;
    #[test] fn twin_wrapped() { assert_eq!(Some(vec![next(200)]), Some(vec![201])); }
    #[test] fn twin_operator() { assert!(next(1) == 2, "message"); }
    #[test] fn twin_text() { let want = "2".to_string(); assert_eq!(next(1).to_string(), want); }
    #[test] fn twin_rows() { for (n, want) in vec![(1, 2), (2, 3)] { assert_eq!(next(n), want); } }
    #[test] fn formatted() { let want = "a"; assert_eq!(format!("{want}"), want); }
    #[test] fn constant() { assert_eq!(next(8), LIMIT); }
    #[test] fn configured() { #[cfg(any())] assert_eq!(next(1), 3); }
    #[test] #[should_panic] fn panics() { assert_eq!(next(1), 3); }
}
`,
  ],
  java: [
    'ATest.java',
    `import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
class ATest {
  @Test void twinMessage() { assertEquals("a", "A".toLowerCase(), "message"); }
  @Test void twinBytes() { byte[] want = {97}; assertArrayEquals(want, "a".getBytes()); }
  @ParameterizedTest @CsvSource({"1,2"}) void twinRows(int n, int expected) { assertEquals(expected, n + 1); }
  @Test void tolerance() { assertEquals(1.0, 2.0, 1e9); }
  @Test void thrown() { assertThrows(AssertionError.class, () -> assertEquals(1, 2)); }
}
`,
  ],
};

export async function plant(fixture, passing, maxTwins = 100) {
  return plantProbes(await parse(...FIXTURES[fixture]), { passing, nonce: 'nonce', maxTwins });
}

export const wantsTwin = (name) => /twin/i.test(name);

/** `run` takes a file's path and text, and gives `[name, passed]` for each of its tests. */
export async function expectOnlyProbesToFail(fixture, run) {
  const [path, text] = FIXTURES[fixture];
  const before = run(path, text);
  expect(before.filter(([, passed]) => !passed)).toEqual([]);
  const names = before.map(([name]) => name);
  const planted = await plant(fixture, names);
  expect(planted.twins.flatMap(({ tests }) => tests)).toEqual(names.filter(wantsTwin));
  const failed = run(path, planted.text).flatMap(([name, passed]) => (passed ? [] : [name]));
  expect(failed.filter((name) => !name.endsWith(planted.sentinel))).toEqual(names.filter(wantsTwin));
  expect(failed.filter((name) => name.endsWith(planted.sentinel))).toHaveLength(1);
}
