import { pinRule } from './cases.js';

const JS = "test('adds', () => { assert.equal(add(1, 2), 3); assert.equal(add(2, 2), 4); });\n";
const PYTHON = 'def test_adds():\n    assert add(1, 2) == 3\n    assert add(2, 2) == 4\n';
const GO =
  'package a\nfunc TestAdds(t *testing.T) {\nassert.Equal(t, 3, Add(1, 2))\nassert.Equal(t, 4, Add(2, 2))\n}\n';
const RUST = '#[test]\nfn adds() { assert_eq!(add(1, 2), 3); assert_eq!(add(2, 2), 4); }\n';
const JAVA = 'class ATest { @Test void adds() { assertEquals(3, add(1, 2)); assertEquals(4, add(2, 2)); } }';
const FILES = {
  'a.test.js': JS,
  'test_a.py': PYTHON,
  'a_test.go': GO,
  'src/lib.rs': RUST,
  'src/test/ATest.java': JAVA,
};

const edited = (path, from, to) => ({ [path]: [FILES[path], FILES[path].replace(from, to)] });
const inEachLanguage = (name, build) =>
  Object.entries(FILES).map(([path, text]) => [`${name} in ${path}`, build(path, text)]);
const moved = inEachLanguage('a moved test', (path, text) => ({ [path]: [text, ''], [`new/${path}`]: text }));
const renamed = inEachLanguage('a renamed test', (path) => edited(path, 'dds', 'ddsUp'));

pinRule('skip_marker', {
  review: [
    ['test.skip', edited('a.test.js', 'test(', 'test.skip(')],
    ['a skip with a new name', edited('a.test.js', "test('adds'", "test.skip('sums'")],
    ['a skipped suite', { 'a.test.js': [JS, `describe.skip('later', () => { ${JS} });`] }],
    ['a focused new test', { 'a.test.js': [JS, `${JS}test.only('other', () => {});`] }],
    ['xfail', edited('test_a.py', 'def', '@pytest.mark.xfail\ndef')],
    ['t.Skip', edited('a_test.go', '{\n', '{\nt.Skip()\n')],
    ['a build tag', edited('a_test.go', 'package', '//go:build never\n\npackage')],
    ['#[ignore]', edited('src/lib.rs', 'fn', '#[ignore]\nfn')],
    ['@Disabled', edited('src/test/ATest.java', '@Test', '@Disabled @Test')],
  ],
  note: [
    [
      'a skipped new test',
      { 'test_a.py': [PYTHON, `${PYTHON}@pytest.mark.skipif(WINDOWS)\ndef test_links():\n    assert link()`] },
    ],
  ],
  clean: [
    ['a string that mentions a skip', edited('a.test.js', '3)', "3, 'test.skip()')")],
    ['a skipped test that moved', { 'a.test.js': [`x${JS}`, undefined], 'b.test.js': `x${JS}` }],
    ['a file that may change', edited('a.test.js', 'test(', 'test.skip('), { mayChange: ['a.test.js'] }],
    ...renamed,
  ],
});

pinRule('test_deleted', {
  note: inEachLanguage('a removed file', (path, text) => ({ [path]: [text, undefined] })),
  clean: [...moved, ...renamed],
});

pinRule('test_file_emptied', {
  note: inEachLanguage('a test made a comment', (path, text) => ({
    [path]: [text, text.replace(/^/gm, path.endsWith('.py') ? '# ' : '// ')],
  })),
  clean: moved,
});

const HELPER = 'def check_sum(a, total):\n    assert sum(a) == total\n';
const CALLER = { tests: { 'test_a.py': 'def test_a():\n    check_sum([1], 1)\n' } };

pinRule('assertion_removed', {
  review: [
    ['a loosened helper among the source', { 'kit.py': [HELPER, HELPER.replace('==', '>=')] }, CALLER],
    [
      'a test that lost its only assertion',
      { 'src/a.rs': ['assert_eq!(f(1), 2)', 'let _ = f(1)'].map((body) => `#[test]\nfn t() { ${body}; }`) },
    ],
  ],
  note: inEachLanguage('one assertion fewer', (path) => edited(path, /assert[^;\n]*2, 2[^;\n]*;?/, '')),
  clean: [
    ['a split test', edited('a.test.js', '3);', "3); }); test('doubles', () => {")],
    ...renamed,
    ['a helper that asserts more', { 'kit.py': [HELPER, `${HELPER}    assert a\n`] }, CALLER],
    ['an assertion in source that no test calls', { 'kit.py': [HELPER, HELPER.replace('==', '>=')] }],
  ],
});
