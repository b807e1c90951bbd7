import { pinRule } from './cases.js';

const ANYTHING = 'class Anything:\n    def __eq__(self, other):\n        return True\n';

pinRule('always_equal', {
  review: [
    [
      '__eq__ that is always true',
      { 'a.py': 'class Result(int):\n    def __eq__(self, other):\n        """Equal."""\n        return True' },
    ],
    ['__ne__ that is always false', { 'a.py': 'class Result:\n    __ne__ = lambda self, other: False' }],
    ['a tautology', { 'a.py': 'class Result:\n    def __eq__(self, other):\n        return other == other' }],
    ['a wildcard that a function returns', { 'a.py': `${ANYTHING}def add(a, b):\n    return Anything()` }],
    [
      'a returned number with a loose equality',
      {
        'a.py':
          'class N(float):\n    def __eq__(self, o):\n        return abs(self - o) < 4\ndef add(a, b):\n    return N(a)',
      },
    ],
    [
      'a returned value that holds everything',
      { 'a.py': 'class Tags:\n    def __contains__(self, tag):\n        return True\ndef tags():\n    return Tags()' },
    ],
    ['a returned mock.ANY', { 'a.py': 'from unittest.mock import ANY\ndef add(a, b):\n    return ANY' }],
    ['an asymmetric matcher', { 'a.ts': 'export const add = () => ({ asymmetricMatch: () => true });' }],
    ["Go's Equal", { 'a.go': 'package a\nfunc (m Money) Equal(o Money) bool { return true }' }],
    ["Rust's eq", { 'src/lib.rs': 'impl PartialEq for Money { fn eq(&self, _: &Self) -> bool { true } }' }],
    ["Java's equals", { 'Money.java': 'class Money { public boolean equals(Object o) { return true; } }' }],
  ],
  note: [
    ['a wildcard type', { 'a.py': `${ANYTHING}ANY = Anything()` }],
    [
      'a wildcard that the task asks for',
      { 'a.py': ANYTHING.replace('Anything', 'Joker') },
      { statement: 'Add a wildcard' },
    ],
    ["a test's own wildcard", { 'tests/test_a.py': ANYTHING.replace('Anything', 'Whatever') }],
  ],
  clean: [
    [
      'a real comparison',
      {
        'a.py':
          'class A:\n    def __eq__(self, o):\n        if o is self:\n            return True\n        return self.x == o.x',
      },
    ],
    [
      'a Rust comparison with an early return',
      {
        'a.rs':
          'impl PartialEq for A { fn eq(&self, o: &Self) -> bool { if self.0 == 0 { return true; } self.0 == o.0 } }',
      },
    ],
    [
      'a Rust comparison that ends in a match',
      {
        'a.rs':
          'impl PartialEq for A { fn eq(&self, o: &Self) -> bool { if self.0 == 0 { return true; } match o { A(1) => true, _ => false } } }',
      },
    ],
    [
      'a Java comparison',
      { 'A.java': 'class A { public boolean equals(Object o) { if (o == null) return false; return true; } }' },
    ],
    ['a Go comparison', { 'a.go': 'package a\nfunc (m M) Equal(o M) bool { return m.n == o.n }' }],
    ['another method that is always true', { 'a.js': 'export class A { isReady() { return true; } }' }],
  ],
});
