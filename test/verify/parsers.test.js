import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { stringify as toml } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { isAmong } from '../../src/search/findings.ts';
import { findRegistries } from '../../src/verify/lab/registries.ts';
import { isOlder } from '../../src/verify/lab/shortfall.ts';
import { silencingIn } from '../../src/verify/metrics/silencing.ts';
import { readCommands } from '../../src/verify/patch/commands.ts';
import { withTestsOf } from '../../src/verify/patch/inline-tests.ts';
import { readManifestChange } from '../../src/verify/patch/manifests.ts';
import { runCargo, sectionsOf } from '../../src/verify/runners/hooks/compiled/cargo-run.ts';
import { readCommandLine } from '../../src/verify/runners/hooks/compiled/go-command-line.ts';
import { readEvents } from '../../src/verify/runners/hooks/compiled/go-events.ts';
import { changeFlags } from '../../src/verify/runners/hooks/shared/arguments.ts';
import { failure } from '../../src/verify/runners/hooks/shared/report.ts';
import { compileFaults } from '../../src/verify/runners/javac.ts';
import { replayIn, replayScript } from '../../src/verify/runners/replay.ts';
import { stringOf } from '../../src/verify/scan/code/literals.ts';
import { importedPaths } from '../../src/verify/syntax/imports.ts';
import { STRINGS, find } from '../../src/verify/syntax/nodes.ts';
import { matchesReportedName, outlineTests } from '../../src/verify/syntax/outline.ts';
import { parse } from '../../src/verify/syntax/parse.ts';
import { parseTestName, testsNamed } from '../../src/verify/tests/names.ts';
import { scanFiles } from '../scan/cases.js';
import { tempFolder, writeFiles } from '../support/repos.js';
import { treeOf } from '../support/tree.js';

/** Checks that the last argument holds for what the others give. */
const always = (...parts) =>
  fc.assert(
    fc.asyncProperty(...parts.slice(0, -1), async (...values) => parts.at(-1)(...values)),
    { seed: 1, numRuns: 40 },
  );
const oneOf = fc.constantFrom;
const word = fc.stringMatching(/^w[a-z]{1,6}$/);
const words = fc.uniqueArray(word, { minLength: 1, maxLength: 5 });
const newline = oneOf('\n', '\r\n');

test('Go’s events give each test its status and output, in any order of packages, and no pass undoes a failure', async () => {
  const row = fc.record({
    Package: oneOf('a', 'b'),
    Test: word,
    Action: oneOf('pass', 'fail', 'skip'),
    said: fc.json(),
  });
  await always(fc.uniqueArray(row, { selector: ({ Test }) => Test }), (rows) => {
    const events = [
      ...rows.map(({ said, ...at }) => ({ ...at, Action: 'output', Output: said })),
      ...rows.toReversed(),
      ...rows.filter(({ Action }) => Action === 'fail').map((at) => ({ ...at, Action: 'pass' })),
    ];
    const { packages, complaints } = readEvents(['go: {', ...events.map((event) => JSON.stringify(event))].join('\n'));
    expect(complaints).toBe('go: {\n');
    for (const { Package, Test, Action, said } of rows) {
      const status = { pass: 'passed', fail: 'failed', skip: 'skipped' }[Action];
      expect(packages.get(Package).tests.get(Test)).toEqual({ status, output: said });
    }
  });
});

test('Cargo’s output gives each binary its own part, and no test can print a message of Cargo’s', async () => {
  const forged = JSON.stringify({ message: { level: 'error' } });
  await always(words, fc.boolean(), (names, isReversed) => {
    const binary = (name) => `/t/deps/${name}-0123456789abcdef`;
    const built = names.map((name) => JSON.stringify({ target: { name }, executable: binary(name) }));
    const order = isReversed ? names.toReversed() : names;
    const ran = order.map((name) => `     Running tests/${name}.rs (${binary(name)})\n${name}\n${forged}`);
    const output = ['   Compiling a', ...built, ...ran].join('\n');
    const run = runCargo({ args: ['test'], run: () => ({ status: 0, output }) }, { selectors: [] });
    expect(run.errors).toEqual([]);
    expect(sectionsOf(run).map(({ target, text }) => [target.name, text.trim()])).toEqual(
      order.map((name) => [name, `${name}\n${forged}`]),
    );
  });
});

test('each Java file that does not compile has one fault, at its first error', async () => {
  const error = fc.record({ file: oneOf('/w/A.java', '/w/b c/B.java'), line: fc.integer({ min: 1 }), message: word });
  const layout = oneOf(
    ({ file, line, message }) => `[ERROR] ${file}:[${line},7] ${message}`,
    ({ file, line, message }) => `${file}:${line}: error: ${message}\n/w/C.java:1: warning: old`,
  );
  await always(fc.array(error), layout, newline, (errors, write, end) => {
    const first = errors.filter(({ file }, at) => errors.findIndex((other) => other.file === file) === at);
    const faults = compileFaults(errors.map(write).join(end));
    expect(faults).toHaveLength(first.length);
    expect(faults).toEqual(expect.arrayContaining(first.map((each) => expect.objectContaining({ ...each }))));
  });
});

test('a failure has its message without the stack, and the line at which the stack enters its file', async () => {
  await always(
    words,
    oneOf('/w/a.js', '/w/é b.js'),
    fc.integer({ min: 1 }),
    fc.boolean(),
    (lines, file, line, isUrl) => {
      const frames = ['/w/lib.js:9', `${isUrl ? `file://${encodeURI(file)}` : file}:${line}`, '/w/run.js:2'];
      const stack = [...lines, ...frames.map((frame) => `    at f (${frame}:5)`)].join('\n');
      expect(failure(stack, file)).toEqual({ message: lines.join('\n'), line });
    },
  );
});

test('a runner’s flags change before `--`, and nothing after it does', async () => {
  const { argv } = process;
  onTestFinished(() => void (process.argv = argv));
  const given = fc.array(oneOf(['--bail'], ['--bail', '3'], ['--bail=1'], ['--retry', '2'], ['a.js']));
  await always(given, given, (before, after) => {
    process.argv = ['node', 'runner', ...before.flat(), '--', ...after.flat()];
    changeFlags(['--ours'], [/^--bail/]);
    const kept = before.filter(([flag]) => !flag.startsWith('--bail')).flat();
    expect(process.argv.slice(2)).toEqual([...kept, '--ours', '--', ...after.flat()]);
  });
});

test('a replay hands any argument and variable on as it was, in another workspace', () => {
  const texts = fc.sample(fc.string({ unit: oneOf(...`'"$\\\`\n *;&é!`.split('')) }), { seed: 1, numRuns: 30 });
  const [first, second] = ["/one's", "/two's $&"].map((folder) => ({ fork: { folder } }));
  const invocations = texts.map((text) => ({
    argv: ['sh', '-c', 'printf "%s\\0" "$V" "$0"', `/one's/${text}`],
    cwd: '/',
    env: { V: text },
  }));
  const said = execFileSync('bash', ['-c', replayIn(second, replayScript(invocations, first, {}))], {
    encoding: 'utf8',
  });
  expect(said.split('\0').slice(0, -1)).toEqual(texts.flatMap((text) => [text, `/two's $&/${text}`]));
});

test('the files that a command line runs or preloads steer the checks, and those that it only names do not', async () => {
  const step = oneOf(
    ['node @', true],
    ['A=1 B=2 node --no-warnings "@" x', true],
    ['./@ --fast', true],
    ['mocha --require @', true],
    ['node --import=./@ --test', true],
    ['eslint @', false],
    ['node --check @', false],
    ['python3 -m flake8 @', false],
  );
  await always(
    fc.array(step, { minLength: 1 }),
    oneOf(' && ', '; ', ' | ', '\n'),
    fc.boolean(),
    async (steps, joint, isScript) => {
      const paths = steps.map((_, at) => `tools/f${at}.js`);
      const line = steps.map(([form], at) => form.replace('@', paths[at])).join(joint);
      const files = {
        ...Object.fromEntries(paths.map((path) => [path, ''])),
        'package.json': JSON.stringify({ scripts: { test: line } }),
      };
      const policy = { metrics: {}, checks: [{ run: isScript ? 'npm test' : line, cwd: '.' }] };
      expect([...(await readCommands(policy, treeOf(files))).files]).toEqual(paths.filter((_, at) => steps[at][1]));
    },
  );
});

/** Each writes a version, a dependency and a setting of the tests. */
const MANIFESTS = {
  'package.json': (version, needed, setting) =>
    JSON.stringify({ version, dependencies: { [needed]: '1' }, scripts: { test: setting, docs: version } }),
  'pyproject.toml': (version, needed, setting) =>
    toml({ project: { version, dependencies: [needed] }, tool: { pytest: { ini_options: { addopts: setting } } } }),
  'Cargo.toml': (version, needed, setting) =>
    toml({ package: { version }, dependencies: { [needed]: '1' }, test: [{ name: setting }] }),
  'pom.xml': (version, needed, setting) =>
    `<project><version>${version}</version><!-- ${version} --><dependencies>${needed}</dependencies>
     <properties><argLine>&lt;${setting}</argLine></properties></project>`,
};

test.for(Object.keys(MANIFESTS))('%s is restored to the base’s settings, and keeps all else', async (path) => {
  const values = fc.tuple(oneOf('1', '2'), oneOf('a', 'b'), oneOf('x', 'y "z" é'));
  const compare = (before, after) => readManifestChange(path, before, after, 'npm test');
  await always(values, values, async (old, now) => {
    const [before, after] = [MANIFESTS[path](...old), MANIFESTS[path](...now)];
    const { settings, changesDependencies, restored = after } = await compare(before, after);
    expect([changesDependencies, settings.length > 0]).toEqual([old[1] !== now[1], old[2] !== now[2]]);
    const wanted = MANIFESTS[path](now[0], now[1], old[2]);
    expect(await compare(wanted, restored)).toMatchObject({ settings: [], changesDependencies: false });
    expect(restored).toMatch(new RegExp(`version\\W+${now[0]}`));
  });
});

test('a lockfile changes the dependencies when another package’s version does, and not the project’s own', async () => {
  const write = oneOf(
    (own, other) => [
      'Cargo.lock',
      `[[package]]\nversion = "${own}"\n[[package]]\nversion = "${other}"\nsource = "x"\n`,
    ],
    (own, other) => [
      'package-lock.json',
      JSON.stringify({ version: own, packages: { '': { version: own }, b: { version: other } } }),
    ],
    (own, other) => ['setup.py', `setup(\n  version="${own}",\n  install_requires=["b==${other}"],\n)`],
  );
  const versions = fc.tuple(fc.nat(2), fc.nat(2));
  await always(write, versions, versions, async (lock, old, now) => {
    const { changesDependencies } = await readManifestChange(...lock(...old), lock(...now)[1], '');
    expect(changesDependencies).toBe(old[1] !== now[1]);
  });
});

test('a Rust file with another’s tests has its own code, and just those tests', async () => {
  const item = oneOf(
    (n) => `fn code_${n}() {}`,
    (n) => `/// Says why.\n#[test]\nfn test_${n}() {}`,
    (n) => `#[cfg(test)] mod test_${n} { #[test] fn a() {} }`,
    (n) => `#[cfg(test)] use a::test_${n};`,
    (n) => `proptest! { #[test] fn test_${n}() {} }`,
  );
  const file = (side) => fc.array(item).map((items) => items.map((write, at) => write(`${side}${at}`)).join('\n'));
  const namesIn = (text, kind) => (text.match(new RegExp(`${kind}_\\w+`, 'g')) ?? []).toSorted();
  await always(file('a'), file('b'), async (code, donor) => {
    const mixed = await withTestsOf('src/a.rs', code, donor);
    expect([namesIn(mixed, 'code'), namesIn(mixed, 'test')]).toEqual([namesIn(code, 'code'), namesIn(donor, 'test')]);
    expect((await parse('src/a.rs', mixed)).root.hasError).toBe(false);
  });
});

test.for([
  [
    'test/a.js',
    'src/@.ts',
    ["import a from '../src/@.js';", "const { a } = require('../src/@');", "export * from '../src/@';"],
    '// ',
  ],
  [
    'tests/test_a.py',
    'src/p/@.py',
    ['import p.@', 'from p import @ as b', 'from p.@ import *', 'from p import (\t@,)'],
    '# ',
  ],
  ['tests/a.rs', 'src/@.rs', ['use p::@;', 'use p::{@::{a, b}};', 'use p::@::a as b;', 'use p::@::*;'], '// '],
  ['a_test.go', '@/a.go', ['import "x.org/m/@"', 'import (b "x.org/m/@")', 'import _ "x.org/m/@"'], '// '],
  ['ATest.java', 'src/p/@.java', ['import p.@;', 'import static p.@.f;', 'import static p.@.*;'], '// '],
])(
  '%s leads to what it imports in any form, and not to what its comments name',
  async ([path, place, forms, comment]) => {
    const line = fc.record({ name: word, form: fc.nat(forms.length - 1).map((at) => forms[at]), isOff: fc.boolean() });
    await always(fc.uniqueArray(line, { selector: ({ name }) => name }), newline, async (lines, end) => {
      const text = lines.map(({ name, form, isOff }) => (isOff ? comment : '') + form.replace('@', name)).join(end);
      const filesOf = (some) => new Set(some.map(({ name }) => place.replace('@', name)));
      const found = importedPaths(await parse(path, text + end), filesOf(lines));
      expect(new Set(found)).toEqual(filesOf(lines.filter(({ isOff }) => !isOff)));
    });
  },
);

const anyText = fc.string({ unit: oneOf('😀', ...`ab '"\\\n\t$.*(é`.split('')) });

test('a string reads as its value in each language', async () => {
  const form = oneOf(
    ['a.js', 'x = @'],
    ['a.py', 'x = @'],
    ['a.go', 'var x = @'],
    ['a.rs', 'const X: T = @;'],
    ['A.java', 'class A { T x = @; }'],
  );
  await always(anyText, form, async (text, [path, code]) => {
    const { root } = await parse(
      path,
      code.replace('@', () => JSON.stringify(text)),
    );
    expect(stringOf(find(root, STRINGS)[0])).toBe(text);
  });
});

test('a test is known under the name that a runner makes of any titles, and under no other suite', async () => {
  await always(word, anyText, async (suite, title) => {
    const parsed = await parse('a.test.js', `describe('${suite}', () => it(${JSON.stringify(title)}, () => {}));`);
    const isKnownIn = (name) => matchesReportedName(outlineTests(parsed)[0], `${name} > ${title}`);
    expect([isKnownIn(suite), isKnownIn('other')]).toEqual([true, false]);
  });
});

test('a target finds its test however its titles are joined, and not in another file', async () => {
  const joint = oneOf(' > ', '::', ' › ');
  await always(words, joint, joint, (titles, reported, typed) => {
    const tests = ['a.js', 'b.js'].flatMap((file) => [titles.join(reported), 'other'].map((name) => ({ file, name })));
    expect(testsNamed(parseTestName(`a.js::${titles.join(typed)}`), tests)).toEqual([tests[0]]);
  });
});

test('a directive silences anew when it names a rule that it did not', async () => {
  const rules = fc.subarray(['no-a', '@x/no-b', 'E501'], { minLength: 1 });
  const form = oneOf(
    'x // eslint-disable-line @ -- why',
    '/* eslint-disable @ */',
    'x # noqa: @',
    '# pylint: disable=@',
  );
  await always(rules, rules, form, async (old, now, line) => {
    const [oldText, newText] = [
      line.replace('@', old.join(', ')),
      `\n${line.replace('@', now.toReversed().join(','))}`,
    ];
    const found = await silencingIn([{ path: 'a', role: 'source', before: {}, after: {}, oldText, newText }], []);
    expect(found.length > 0).toBe(now.some((rule) => !old.includes(rule)));
  });
});

test('a setting that silences a check is found at its line, unless it is a comment or was there', async () => {
  const setting = oneOf(
    ['tsconfig.json', '"strict" : false,', '// '],
    ['mypy.ini', 'ignore_errors=True', '; '],
    ['pyproject.toml', 'check_untyped_defs = false', '# '],
  );
  await always(
    setting,
    fc.nat(5),
    newline,
    fc.boolean(),
    fc.boolean(),
    async ([path, line, comment], above, end, isOff, wasThere) => {
      const after = `${end.repeat(above)}  ${isOff ? comment : ''}${line}${end}`;
      const found = await scanFiles({ [path]: [wasThere ? line : '', after] });
      expect(found.map((finding) => finding.line)).toEqual(isOff || wasThere ? [] : [above + 1]);
    },
  );
});

test('a registry is read from any layout of .npmrc, without its credentials', async () => {
  const home = tempFolder();
  const form = oneOf('registry=URL', '  registry = "URL"', "registry='URL' ; ours");
  await always(form, word, fc.stringMatching(/^[\w:@%.-]*$/), newline, async (line, host, secret, end) => {
    const lines = ['# registry=https://old.example/', line.replace('URL', `https://${secret}@${host}.example/`), ''];
    writeFiles(home, { '.npmrc': lines.join(end) });
    const { env } = await findRegistries(treeOf({}), { home, env: {} });
    expect(env).toEqual({ npm_config_registry: `https://${host}.example/` });
  });
});

test('the packages of `go test` are told from its flags and their values, in any order', () => {
  const flag = fc.oneof(
    oneOf(['-v'], ['--race'], ['-count=1'], ['-cover']),
    fc.tuple(oneOf('-run', '-tags', '--timeout', '-coverpkg'), oneOf('./...', 'A|B', '-x')),
  );
  const parts = fc.array(
    fc.oneof(
      flag,
      word.map((name) => `./${name}`),
    ),
  );
  return always(
    oneOf(['test'], ['-C', 'app', 'test']),
    parts,
    oneOf([], ['-args', '-v', 'own']),
    (start, given, rest) => {
      expect(readCommandLine([...start, ...given.flat(), ...rest])).toEqual({
        start,
        flags: given.filter((part) => Array.isArray(part)),
        patterns: given.filter((part) => typeof part === 'string'),
        rest,
      });
    },
  );
});

test('an installed version is older than a range exactly where its numbers are lower', () => {
  const version = fc.array(oneOf(0, 2, 9, 10, 100), { minLength: 3, maxLength: 3 });
  const rank = ([major, minor, patch]) => major * 1e6 + minor * 1e3 + patch;
  return always(version, version, oneOf('', '^', '~', '>=', 'npm:other@^'), (has, least, sign) => {
    expect(isOlder(has.join('.'), sign + least.join('.'))).toBe(rank(has) < rank(least));
  });
});

test('a reviewer’s finding is the same under any heading mark, letter case, line number and details', () =>
  always(words, oneOf('', '# ', '### '), fc.nat(999), newline, (title, mark, line, end) => {
    const raised = [`a.js:1 ${title.join(' ')}\n\nWhy.`];
    expect(isAmong(raised, `${mark}A.js:${line}: ${title.join(' ').toUpperCase()}.${end}More words`)).toBe(true);
    expect(isAmong(raised, `a.js:1 ${title.join(' ')} again`)).toBe(false);
  }));
