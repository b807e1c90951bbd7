import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { debianPom } from '../maven.mjs';
import { execute, git, scratch } from './measure.mjs';

export const range = (count) => Array.from({ length: count }, (_, index) => index);

/** In each, a module `n` adds `step` to a number, and its test takes a twentieth of a second or more. */
export const LANGUAGES = {
  javascript: {
    command: 'node --test test/',
    source: (n, step) => [`src/m${n}.js`, `exports.next = (n) => n + ${step};\n`],
    test: (n, name = `m${n}`) => [
      `test/${name}.test.js`,
      `const assert = require('node:assert');\nconst { test } = require('node:test');\ntest('next', async () => {\n  await new Promise((done) => setTimeout(done, 50));\n  assert.equal(require('../src/m${n}.js').next(1), 2);\n});\n`,
    ],
  },
  python: {
    command: 'python3 -m pytest -q',
    source: (n, step) => [`m${n}.py`, `def step(n):\n    return n + ${step}\n`],
    test: (n, name = `m${n}`) => [
      `tests/test_${name}.py`,
      `import time\nfrom m${n} import step\n\n\ndef test_step():\n    time.sleep(0.1)\n    assert step(1) == 2\n`,
    ],
  },
  go: {
    command: 'go test -count=1 ./...',
    files: () => [['go.mod', 'module bench\n\ngo 1.19\n']],
    source: (n, step) => [
      `m${n % 6}/m${n}.go`,
      `package m${n % 6}\n\nfunc Step${n}(n int) int { return n + ${step} }\n`,
    ],
    test: (n, name = `m${n}`) => [
      `m${n % 6}/${name}_test.go`,
      `package m${n % 6}\n\nimport (\n\t"testing"\n\t"time"\n)\n\nfunc Test_${name}(t *testing.T) {\n\ttime.Sleep(150 * time.Millisecond)\n\tif got := Step${n}(1); got != 2 {\n\t\tt.Fatal(got)\n\t}\n}\n`,
    ],
  },
  rust: {
    command: 'cargo test --offline -q',
    files: (tests) => [
      ['Cargo.toml', '[package]\nname = "bench"\nversion = "0.1.0"\nedition = "2021"\n'],
      [
        'src/lib.rs',
        range(tests)
          .map((n) => `pub mod m${n};\n`)
          .join(''),
      ],
    ],
    source: (n, step) => [`src/m${n}.rs`, `pub fn step(n: i32) -> i32 {\n    n + ${step}\n}\n`],
    test: (n, name = `m${n}`) => [
      `tests/${name}.rs`,
      `#[test]\nfn steps() {\n    std::thread::sleep(std::time::Duration::from_millis(50));\n    assert_eq!(bench::m${n}::step(1), 2);\n}\n`,
    ],
  },
  java: {
    command: 'mvn --batch-mode --offline -q test',
    files: () => [['pom.xml', debianPom()]],
    source: (n, step) => [
      `src/main/java/bench/M${n}.java`,
      `package bench;\n\nclass M${n} {\n  static int step(int n) { return n + ${step}; }\n}\n`,
    ],
    test: (n, name = `m${n}`) => [
      `src/test/java/bench/Of${name}Test.java`,
      `package bench;\n\nimport static org.junit.Assert.assertEquals;\n\nimport org.junit.Test;\n\npublic class Of${name}Test {\n  @Test\n  public void steps() throws Exception {\n    Thread.sleep(100);\n    assertEquals(2, M${n}.step(1));\n  }\n}\n`,
    ],
  },
};

export function write(root, files) {
  for (const [path, text] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

export function commit(root, files) {
  write(root, files);
  git(root, 'add', '.');
  git(root, 'commit', '--quiet', '--message=Change');
}

let importedS = Date.UTC(2020, 0) / 1000;

/** One commit for `fastImport`, a second after the one before. */
export function imported(ref, { files = [], message = 'Change', from }) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const changes = files.map(([path, text]) => `M 644 inline ${path}\n${data(text)}`).join('');
  const head = `commit ${ref}\ncommitter Bench <bench@localhost> ${(importedS += 1)} +0000\n${data(message)}`;
  return `${head}${from ? `from ${from}\n` : ''}${changes}`;
}

export function fastImport(root, commands) {
  execute(root, ['git', 'fast-import', '--quiet'], 0, { input: commands.join('') });
}

/** A repository on its branch `bug`. `wrong` changes the source in vain, `fix` mends it, and `tested` also adds a test. */
export function generate({ files = 50, tests, language = 'javascript' }) {
  const { command, source, test, files: own = () => [] } = LANGUAGES[language];
  const root = mkdtempSync(join(scratch, 'repo-'));
  git(root, 'init', '--initial-branch=bug');
  commit(root, [
    ...own(tests),
    ...range(files).map((n) => [`data/${n % 200}/${n}.txt`, `${n}\n`]),
    ...range(tests).flatMap((n) => [source(n, n === 0 ? 2 : 1), test(n)]),
    ['ratchet.yaml', `checks:\n  test: ${command}\n  lint: false\n`],
    ['.gitignore', '__pycache__\n.pytest_cache\n.sandcastle\ntarget\nCargo.lock\n'],
  ]);
  git(root, 'switch', '--create', 'wrong');
  commit(root, [source(0, 3)]);
  git(root, 'switch', '--create', 'fix', 'bug');
  commit(root, [source(0, 1)]);
  git(root, 'switch', '--create', 'tested');
  commit(root, [test(0, 'added')]);
  git(root, 'switch', 'bug');
  return root;
}

export const planName = (n) => `${String(n + 1).padStart(4, '0')}-step`;

export function plans(count) {
  return range(count).map((n) => [
    `plan/${planName(n)}.md`,
    `---\ntitle: Step ${n}\n---\n\n## Acceptance criteria\n\n- [ ] It works\n`,
  ]);
}
