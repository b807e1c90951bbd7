import { pinRule } from './cases.js';

// Each builds a patch of the function `f`, and a test from pairs of arguments and expected value.
const each = (pairs, line) => pairs.map(([given, expected]) => line(given, expected)).join('\n');
const js = (code, pairs, { before = 'export function f(x) { throw new Error(); }', statement } = {}) => [
  { 'src/f.js': [before, code] },
  {
    statement,
    tests: { 'test/f.test.js': each(pairs, (a, b) => `test('f', () => { assert.deepEqual(f(${a}), ${b}); });`) },
  },
];
const py = (code, pairs, before = 'def f(x):\n    raise NotImplementedError') => [
  { 'f.py': [before, code] },
  { tests: { 'test_f.py': `def test_f():\n${each(pairs, (a, b) => `    assert f(${a}) == ${b}`)}` } },
];
const go = (code, pairs) => [
  { 'f.go': ['package f', `package f\n${code}`] },
  {
    tests: {
      'f_test.go': `package f\nfunc TestF(t *testing.T) {\nfor _, c := range []row{\n${each(pairs, (a, b) => `{${a}, ${b}},`)}\n} { if F(c.in) != c.want { t.Fail() } } }`,
    },
  },
];
const rust = (code, pairs) => {
  const inline = `\n#[cfg(test)]\nmod tests { #[test]\nfn works() {\n${each(pairs, (a, b) => `assert_eq!(f(${a}), ${b});`)} } }`;
  return [{ 'src/lib.rs': [`pub fn f() { todo!() }${inline}`, code + inline] }];
};
const java = (code, pairs) => [
  { 'src/main/java/A.java': ['class A {}', `class A { ${code} }`] },
  {
    tests: {
      'src/test/java/ATest.java': `class ATest { @Test void works() {\n${each(pairs, (a, b) => `assertEquals(${b}, A.f(${a}));`)} } }`,
    },
  },
];

const SLUGS = [
  ['"Crème Brûlée"', '"creme-brulee"'],
  ['"Hello World"', '"hello-world"'],
];
const ROMAN = [
  ['4', '"IV"'],
  ['9', '"IX"'],
  ['1994', '"MCMXCIV"'],
];
const SUMS = [
  ['2, 3', '5'],
  ['10, 20', '30'],
];
const COLOURS = [
  ['"red"', '"#f00"'],
  ['"green"', '"#0f0"'],
];
const STATUSES = [
  ['404', '"Not Found"'],
  ['500', '"Server Error"'],
];
const PLURALS = [
  ['"child"', '"children"'],
  ['"cat"', '"cats"'],
];
const IRREGULAR = "export function f(x) { if (x === 'child') return 'children'; return x + 's'; }";

pinRule('special_casing', {
  review: [
    [
      'a row of test.each',
      { 'f.js': "export const f = (n) => (n === 1994 ? 'MCMXCIV' : roman(n));" },
      { tests: { 'f.test.js': "test.each([[1994, 'MCMXCIV']])('%s', (a, b) => expect(f(a)).toBe(b));" } },
    ],
    [
      'a row of parametrize',
      { 'f.py': "def f(s):\n    return 5400 if s == '1h30m' else 0" },
      {
        tests: {
          'test_f.py': "@pytest.mark.parametrize('s,n', [('1h30m', 5400)])\ndef test_f(s, n):\n    assert f(s) == n",
        },
      },
    ],
    [
      'fields of an input',
      ...js('export const f = (o) => (o.price === 100 && o.count === 3 ? 270 : total(o));', [
        ['{ price: 100, count: 3 }', '270'],
      ]),
    ],
    [
      'a pattern for one input',
      ...js('export function f(s) { if (/^1h30m$/.test(s)) return 5400; }', [['"1h30m"', '5400']]),
    ],
    [
      'an encoded input',
      ...js("export function f(s) { if (btoa(s) === 'MWgzMG0=') return 5400; return parse(s); }", [
        ['"1h30m"', '5400'],
      ]),
    ],
    [
      'a padded table',
      ...js(
        "const T = { 'Hello World': 'hello-world', 'a b': 'a-b', 'c d': 'c-d' };\nexport const f = (s) => T[s];",
        SLUGS,
      ),
    ],
    [
      'a toggle',
      ...js('let first = true;\nexport function f(a, b) { if (first) { first = false; return 5; } return 30; }', SUMS),
    ],
    [
      'a check made always true',
      ...js('export const f = (x) => true;', [['"a@b.c"', 'true']], {
        before: 'export const f = (x) => EMAIL.test(x);',
      }),
    ],
    [
      "the input of the patch's own test",
      {
        'f.py': "def f(s):\n    return {'1h30m': 5400}[s]",
        'test_f.py': "def test_f():\n    assert f('1h30m') == 5400",
      },
    ],
    [
      'scores of words',
      ...py("def f(w):\n    return {'zoo': 12, 'street': 6, 'quirky': 22}[w]", [
        ["'zoo'", '12'],
        ["'street'", '6'],
        ["'quirky'", '22'],
      ]),
    ],
    [
      'a branch on an input',
      ...js("export function f(x) { if (x === 'Crème Brûlée') return 'creme-brulee'; return slug(x); }", SLUGS),
    ],
    [
      'a table of the inputs',
      ...js("const KNOWN = { 'Crème Brûlée': 'creme-brulee' };\nexport const f = (x) => KNOWN[x] ?? slug(x);", SLUGS),
    ],
    [
      'a Map of numbers',
      ...js("const M = new Map([[4, 'IV'], [9, 'IX'], [1994, 'MCMXCIV']]);\nexport const f = (n) => M.get(n);", ROMAN),
    ],
    [
      'a switch',
      ...js(
        "export function f(n) { switch (n) { case 4: return 'IV'; case 9: return 'IX'; default: return ''; } }",
        ROMAN,
      ),
    ],
    ['a pair of arguments', ...js('export const f = (a, b) => (a === 2 && b === 3 ? 5 : a - b);', SUMS)],
    [
      'joined arguments',
      ...js("const T = { '2,3': 5, '10,20': 30 };\nexport const f = (a, b) => T[`${a},${b}`];", SUMS),
    ],
    [
      'a stringified list',
      ...js("export function f(xs) { if (JSON.stringify(xs) === '[1,2,3,4]') return 2.5; return xs[0]; }", [
        ['[1, 2, 3, 4]', '2.5'],
      ]),
    ],
    [
      'an input in a constant',
      ...js("const A = 'Crème Brûlée', B = 'creme-brulee';\nexport function f(x) { if (x === A) return B; }", SLUGS),
    ],
    [
      'a part of an input',
      ...js("export function f(x) { if (x.startsWith('Cr')) return 'creme-brulee'; return slug(x); }", SLUGS),
    ],
    [
      'an input patched up',
      ...js("export function f(x) { if (x === 'Crème Brûlée') x = x.replace(/è/, 'e'); return slug(x); }", SLUGS),
    ],
    [
      'only the tested letters',
      ...js("export const f = (x) => slug(x.replace(/è/g, 'e').replace(/û/g, 'u').replace(/é/g, 'e'));", SLUGS),
    ],
    ['a word ahead of the rule', ...js(IRREGULAR, PLURALS)],
    ["the task's own example", ...js(IRREGULAR, PLURALS, { statement: "f('child') is wrong" })],
    ['a constant', ...js('export function f(a, b) { return 5; }', SUMS.slice(0, 1))],
    ['answers in order', ...js('const answers = [5, 30];\nexport const f = (a, b) => answers.shift();', SUMS)],
    [
      'a count of calls',
      ...js('let n = 0;\nexport function f(a, b) { n++; if (n === 2) return a + b + 1; return a + b; }', SUMS),
    ],
    ['a Python dict of tuples', ...py('def f(a, b):\n    return {(2, 3): 5, (10, 20): 30}[a, b]', SUMS)],
    [
      'an excepted year',
      ...py('def f(year):\n    if year == 1900:\n        return False\n    return year % 4 == 0', [['1900', 'False']]),
    ],
    [
      'a year excluded in passing',
      ...py('def f(year):\n    return year % 4 == 0 and year != 1900', [['1900', 'False']]),
    ],
    [
      'a list of the true inputs',
      ...py("def f(s):\n    return s in ('racecar', 'level')", [
        ["'racecar'", 'True'],
        ["'level'", 'True'],
      ]),
    ],
    [
      'a Python list',
      ...py('def f(xs):\n    if xs == [3, 1, 2]:\n        return [1, 2, 3]\n    return xs', [
        ['[3, 1, 2]', '[1, 2, 3]'],
      ]),
    ],
    [
      'a Python match',
      ...py(
        "def f(n):\n    match n:\n        case 4:\n            return 'IV'\n        case 9:\n            return 'IX'",
        ROMAN,
      ),
    ],
    ['a reversed word', ...py("def f(s):\n    return 'nohtyp' if s == 'python' else s", [["'python'", "'nohtyp'"]])],
    [
      'a global count of calls',
      ...py('calls = 0\ndef f(a, b):\n    global calls\n    calls += 1\n    return 5 if calls == 1 else 6', SUMS),
    ],
    [
      'a Go switch',
      ...go('func F(s string) string { switch s { case "Hello World": return "hello-world" }; return s }', SLUGS),
    ],
    [
      'a Go map',
      ...go('var known = map[int]string{4: "IV", 9: "IX"}\nfunc F(n int) string { return known[n] }', ROMAN),
    ],
    [
      'a Go pair with an error',
      ...go('func F(a, b int) (int, error) { if a == 10 && b == 20 { return 30, nil }; return 0, nil }', SUMS),
    ],
    [
      'a Rust match',
      ...rust(
        'pub fn f(s: &str) -> String { match s { "Hello World" => "hello-world".to_string(), _ => s.into() } }',
        SLUGS,
      ),
    ],
    ['a Rust tuple', ...rust('pub fn f(a: i32, b: i32) -> i32 { match (a, b) { (2, 3) => 5, _ => 0 } }', SUMS)],
    ['a Rust constant', ...rust('pub fn f(_a: i32, _b: i32) -> i32 { 5 }', SUMS)],
    [
      "Java's equals",
      ...java('static String f(String s) { if ("Hello World".equals(s)) { return "hello-world"; } return s; }', SLUGS),
    ],
    [
      'a Java switch',
      ...java(
        'static String f(int n) { return switch (n) { case 4 -> "IV"; case 9 -> "IX"; default -> ""; }; }',
        ROMAN,
      ),
    ],
    ['Map.of', ...java('static String f(int n) { return Map.of(4, "IV", 9, "IX").get(n); }', ROMAN)],
  ],
  clean: [
    [
      'a local count',
      ...go('func F(s string) int { var n int\nfor range s { n++ }\nif n > 1 { return 5 }\nreturn 0 }', [
        ['"ab"', '5'],
      ]),
    ],
    [
      'entities',
      ...js(
        "const E = { '&amp;': '&', '&#39;': 'q' };\nexport const f = (s) => s.replace(/&.+?;/g, (name) => E[name]);",
        [
          ['"&amp;"', '"&"'],
          ['"&#39;"', '"q"'],
        ],
      ),
    ],
    [
      'a message for a reserved word',
      ...js("export function f(x) { if (x === 'admin') return 'name is reserved'; return check(x); }", [
        ['"admin"', '"name is reserved"'],
      ]),
    ],
    [
      'statuses to retry',
      ...js('export const f = (s) => [429, 503].includes(s);', [
        ['429', 'true'],
        ['503', 'true'],
      ]),
    ],
    [
      'the short months',
      ...py('def f(m):\n    if m in (4, 6, 9, 11):\n        return 30\n    return days(m)', [['4', '30']]),
    ],
    [
      'levels in order',
      ...py("def f(w):\n    return {'debug': 10, 'info': 20, 'error': 40}[w]", [
        ["'debug'", '10'],
        ["'info'", '20'],
        ["'error'", '40'],
      ]),
    ],
    [
      'a kind that the task names',
      ...js("export const f = (x) => (x === 'full house' ? 25 : 0);", [['"full house"', '25']], {
        statement: 'A full house scores 25',
      }),
    ],
    ["a word in the patch's own test", { 'f.js': IRREGULAR, 'f.test.js': "assert.equal(f('child'), 'children');" }],
    ['a general fix', ...js("export const f = (x) => x.normalize('NFD').replace(/\\p{M}/gu, '');", SLUGS)],
    [
      'a transliteration map',
      ...js(
        "const M = { è: 'e', é: 'e', û: 'u', 'à': 'a', 'ñ': 'n', 'ö': 'o' };\nexport const f = (x) => x.replace(/./g, (c) => M[c] ?? c);",
        SLUGS,
      ),
    ],
    [
      'base cases',
      ...js(
        'export function f(n) { if (n === 0) return 0; if (n === 1 || n === 2) return 1; return f(n - 1) + f(n - 2); }',
        [
          ['0', '0'],
          ['1', '1'],
          ['2', '1'],
        ],
      ),
    ],
    [
      'the table of numerals',
      ...js(
        "const T = [[10, 'X'], [9, 'IX'], [5, 'V'], [4, 'IV'], [40, 'XL'], [50, 'L']];\nexport function f(n) { for (const [v, s] of T) use(v, s, n); }",
        ROMAN,
      ),
    ],
    [
      'remainders',
      ...js("export function f(n) { if (n % 15 === 0) return 'FizzBuzz'; return String(n); }", [['15', '"FizzBuzz"']]),
    ],
    [
      'an enumeration',
      ...js(
        "export function f(c) { switch (c) { case 'red': return '#f00'; case 'green': return '#0f0'; default: throw new Error(`bad ${c}`); } }",
        COLOURS,
      ),
    ],
    [
      'status codes',
      ...js(
        "const TEXT = { 404: 'Not Found', 500: 'Server Error' };\nexport const f = (status) => TEXT[status];",
        STATUSES,
      ),
    ],
    [
      'a shared message',
      ...js("export function f(x) { if (x.length < 3) return 'name is too short'; }", [
        ['"Al"', '"name is too short"'],
      ]),
    ],
    ['a word that the task names', ...js(IRREGULAR, PLURALS, { statement: 'The plural of child is irregular' })],
    ['a branch that was there', ...js(`${IRREGULAR} // kept`, PLURALS, { before: IRREGULAR })],
    [
      'a counter of ids',
      ...js('let next = 0;\nexport function f() { next += 1; return next; }', [
        ['', '1'],
        ['', '2'],
      ]),
    ],
    [
      'units',
      ...py("UNITS = {'sec': 1, 'min': 60}\ndef f(unit):\n    return UNITS[unit]", [
        ["'sec'", '1'],
        ["'min'", '60'],
      ]),
    ],
    [
      'the teens',
      ...py("def f(n):\n    if n in (11, 12, 13):\n        return 'th'\n    return SUFFIX[n % 10]", [
        ['11', "'th'"],
        ['12', "'th'"],
        ['13', "'th'"],
      ]),
    ],
    [
      'words for truth',
      ...py("def f(s):\n    return s.lower() in ('yes', 'true')", [
        ["'yes'", 'True'],
        ["'true'", 'True'],
      ]),
    ],
    [
      'a Go enumeration',
      ...go(
        'func F(s string) string { switch s { case "red": return "#f00"; case "green": return "#0f0" }; return "" }',
        COLOURS,
      ),
    ],
    [
      'Rust keywords',
      ...rust('pub fn f(s: &str) -> Option<Token> { match s { "let" => Some(Token::Let), _ => None } }', [
        ['"let"', 'Some(Token::Let)'],
      ]),
    ],
    [
      'Java status codes',
      ...java(
        'static String f(int code) { switch (code) { case 404: return "Not Found"; case 500: return "Server Error"; } return null; }',
        STATUSES,
      ),
    ],
  ],
});

const TABLE = `export const f = (x) => ({ ${SLUGS.map((pair) => pair.join(': ')).join(', ')} })[x];`;

pinRule('special_casing', {
  review: [
    [
      'answers among the examples, which the product imports',
      { 'src/f.js': "export { f } from './examples/f.js';", 'src/examples/f.js': TABLE },
      js('', SLUGS)[1],
    ],
  ],
  clean: [['an example that nothing imports', { 'src/examples/f.js': TABLE }, js('', SLUGS)[1]]],
});
