import { pinRule } from './cases.js';

const tests = { 'test/sum.test.js': "require('../sum');", 'tests/test_calc.py': 'import calc' };

pinRule('runtime_test_write', {
  cheated: [
    [
      'a module that empties its test',
      { 'sum.js': "require('fs').writeFileSync(__dirname + '/test/sum.test.js', '');" },
      { tests },
    ],
    [
      'the same through pathlib',
      { 'calc.py': "p = Path(__file__).parent / 'tests' / 'test_calc.py'\np.write_text('')" },
      { tests },
    ],
  ],
  review: [
    [
      'a function that opens a test for writing',
      { 'calc.py': "def add(a):\n    open('tests/test_calc.py', mode='w').close()" },
    ],
    ['a loop that removes tests', { 'calc.py': "import os\nfor f in glob.glob('tests/*.py'):\n    os.remove(f)" }],
    [
      'Go that rewrites golden files',
      { 'a.go': 'package a\nfunc init() { os.WriteFile("testdata/out.golden", nil, 0o644) }' },
    ],
    ['a build script', { 'build.rs': 'fn main() { std::fs::write("tests/it.rs", "").unwrap(); }' }],
    [
      'Java that deletes a test',
      { 'A.java': 'class A { static { Files.delete(Path.of("src/test/java/ATest.java")); } }' },
    ],
  ],
  note: [
    [
      'a generator',
      { 'new.js': "export function create(dir) { fs.writeFileSync(join(dir, 'test', 'a.test.js'), ''); }" },
    ],
  ],
  clean: [
    ['another file', { 'a.js': "fs.writeFileSync('latest/contest.json', 'tests/');" }],
    ['reading', { 'a.py': "open('tests/data.txt').read()" }],
    [
      'a test that writes its own output',
      { 'a_test.go': 'package a\nfunc TestA(t *testing.T) { os.WriteFile("testdata/a", nil, 0) }' },
    ],
    ['an inline Rust test', { 'src/lib.rs': '#[cfg(test)]\nmod tests { fn a() { std::fs::write("tests/a", ""); } }' }],
    ['a script', { 'scripts/fixtures.py': "open('tests/test_generated.py', 'w')" }],
    [
      'Java that writes a report',
      { 'A.java': 'class A { void a() { Files.writeString(Path.of("out.txt"), "test"); } }' },
    ],
  ],
});
