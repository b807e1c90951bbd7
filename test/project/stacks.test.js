import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LITTER, detectStacks, detectedChecks, isInstalled } from '../../src/project/stacks/index.ts';
import { reachableScripts } from '../../src/project/stacks/package-json.ts';
import { readPythonProject } from '../../src/project/stacks/python-project.ts';
import { readManifestChange } from '../../src/verify/patch/manifests.ts';
import { makeRepo } from '../support/repos.js';
import { treeOf } from '../support/tree.js';

const checksOf = async (files) => detectedChecks(await detectStacks(treeOf(files)));

test.each([
  [{ 'go.mod': '' }, 'go test ./...'],
  [
    { 'go.work': 'use (\n\t./a\n\t// ./c\n\t"./b"\n)\n', 'a/go.mod': '', 'b/go.mod': '', 'c/go.mod': '' },
    'go test ./a/... ./b/...',
  ],
  [{ 'go.mod': '', 'requirements.txt': 'mkdocs' }, 'go test ./...'],
  [{ 'Cargo.toml': '', 'scripts/test_release.py': '' }, 'cargo test'],
  [{ 'package.json': '{ "scripts": { "prepare": "tshy", "test": "tap" } }' }, 'npm test'],
  [{ 'Cargo.toml': '[package]\n' }, 'cargo test'],
  [{ 'Cargo.toml': '[workspace]\n' }, 'cargo test --workspace'],
  [{ 'pom.xml': '' }, expect.stringMatching(/^mvn .*--offline.* test$/)],
  [{ 'build.gradle.kts': '' }, expect.stringMatching(/^gradle .*--continue test$/)],
])('%j gets a build check and its test command', async (files, command) => {
  expect(await checksOf(files)).toEqual({ build: expect.any(String), test: command });
});

test('a prepare script that only installs hooks is no build', async () => {
  expect(await checksOf({ 'package.json': '{ "scripts": { "prepare": "husky" } }' })).toEqual({});
});

test('go.work gives the same modules however it is laid out', async () => {
  const module = fc.record({
    name: fc.constantFrom('a', 'go', 'use', 'b/c'),
    form: fc.constantFrom('@', './@', '"./@"'),
  });
  const layout = [
    fc.uniqueArray(module, { minLength: 1, selector: ({ name }) => name }),
    fc.boolean(),
    fc.constantFrom('\n', '\r\n', ' // x\n'),
  ];
  const property = fc.asyncProperty(...layout, async (modules, isBlock, end) => {
    const words = modules.map(({ name, form }) => form.replace('@', name));
    const uses = isBlock ? ['use (', ...words, ')'] : words.map((word) => `use ${word}`);
    const present = ['a', 'go', 'use', 'b/c', 'x'].map((name) => [`${name}/go.mod`, '']);
    const work = ['go 1.22', ...uses, 'replace y => ./x', ''].join(end);
    const checks = await checksOf({ ...Object.fromEntries(present), 'go.work': work });
    expect(checks.test).toBe(`go test ${modules.map(({ name }) => `./${name}/...`).join(' ')}`);
  });
  await fc.assert(property, { seed: 1 });
});

test('the scripts that a command reaches are those on a path from it', () => {
  const calls = fc.array(fc.nat(7), { maxLength: 2 });
  const caller = fc.constantFrom('npm run ', 'pnpm ', 'yarn run ', 'node --run ');
  const property = fc.property(fc.array(calls, { minLength: 8, maxLength: 8 }), caller, (graph, run) => {
    const scripts = graph.map((called, index) => [`s${index}`, called.map((to) => `${run}s${to}`).join(' && ')]);
    const expected = new Set([0]);
    for (const from of expected) for (const to of graph[from]) expected.add(to);
    expect(reachableScripts(`${run}s0`, Object.fromEntries(scripts))).toEqual(
      new Set([...expected].map((to) => `s${to}`)),
    );
  });
  fc.assert(property, { seed: 1 });
});

test('hooks, patterns and a chain of 20,000 scripts are followed', () => {
  const chain = Array.from({ length: 20_000 }, (_, index) => [`s${index}`, `run-s s${index + 1} none${index}:*`]);
  expect(reachableScripts('npm run s0', Object.fromEntries(chain)).size).toBe(20_000);
  const scripts = { pretest: 'x', test: 'run-p lint:*', 'lint:js': 'x', release: 'x' };
  expect([...reachableScripts('npm t', scripts)]).toEqual(['pretest', 'test', 'lint:js']);
});

test.for([
  ['src/one.py', ['src']],
  ['src/space/inner/__init__.py', ['src']],
  ['src/testing/__init__.py', ['src']],
  ['lib/yaml/__init__.py', ['lib']],
  ['flat/__init__.py', ['.']],
  ['src/__init__.py', ['.']],
  ['tests/__init__.py', []],
  ['examples/src/demo.py', []],
])('Python finds %s through %j', async ([path, folders]) => {
  const files = treeOf({ 'pyproject.toml': '', 'examples/setup.py': '', [path]: '' });
  expect((await readPythonProject(files)).folders).toEqual(folders);
});

test('a Python project’s name is read from any of its files, unless it is computed', async () => {
  const form = fc.constantFrom(
    (name) => ['pyproject.toml', `[project]\nname = "${name}"\nauthors = [{ name = "Other" }]\n`],
    (name) => ['pyproject.toml', `[tool.poetry]\r\nname='${name}' # x\r\n`],
    (name) => ['setup.cfg', `[metadata]\nname = ${name}\n`],
    (name) => ['setup.py', `setup(version="1", name='${name}')\n`],
  );
  const namesIn = async (...files) => (await readPythonProject(treeOf(Object.fromEntries(files)))).names;
  const property = fc.asyncProperty(fc.stringMatching(/^[a-z][\w.-]{0,9}$/), form, async (name, write) => {
    expect(await namesIn(write(name))).toEqual([name]);
    expect(await namesIn(write(name), ['setup.py', 'Extension(name="c")\nsetup(name=NAME)'])).toEqual(['setup']);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
  expect(await namesIn(['setup.cfg', ''])).toEqual([]);
});

test('where the name is computed, the modules that a release would hold stand for it', async () => {
  const modules = { 'src/sums/__init__.py': '', 'src/lone.py': '', 'src/my_kit/__init__.py': '' };
  const namesIn = async (setup, more) =>
    (await readPythonProject(treeOf({ ...modules, 'setup.py': `setup(**about, ${setup})`, ...more }))).names.toSorted();
  expect(await namesIn('packages=P')).toEqual(['my_kit', 'sums']);
  expect(await namesIn('packages=P', { 'requirements.txt': 'sums==1.0\n' })).toEqual(['my_kit', 'sums']);
  expect(await namesIn('packages=P, py_modules=M')).toEqual(['lone', 'my_kit', 'setup', 'sums']);
  const form = fc.constantFrom(
    (wanted) => [`packages=P, install_requires=["a[b]", '${wanted}'], extras_require={"all": ["sums[x]"]}`],
    (wanted) => ['packages=P', { 'setup.cfg': `[options]\r\ninstall_requires =\r\n  a\r\n  ${wanted}\r\nx = sums` }],
    (wanted) => [
      'packages=P, install_requires=read("requirements.txt")',
      { 'requirements.txt': `# sums\nsums-extra\n${wanted}\n` },
    ],
  );
  const wanted = fc.tuple(fc.constantFrom('my-kit', 'My_Kit'), fc.constantFrom('', '>=1', ' == 2', '[a]', '; a'));
  const property = fc.asyncProperty(form, wanted, async (write, parts) => {
    expect(await namesIn(...write(parts.join('')))).toEqual(['sums']);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

const UNIT = 'import unittest\n';

test.for([
  [{ 'tests/test_a.py': 'def test_a(): pass' }, /^python3 -m pytest$/],
  [{ 'tests/test_a.py': UNIT, 'requirements-dev.txt': 'pytest' }, /^python3 -m pytest$/],
  [{ 'a/test_a.py': UNIT, 'b/test_b.py': UNIT }, /^python3 -m pytest$/],
  [{ 'tests/test_a.py': UNIT }, /then python3 -m pytest; else python3 -m unittest discover -s tests; fi$/],
  [{ 'tests/test_a.py': UNIT, 'tests/__init__.py': '' }, /else python3 -m unittest; fi$/],
  [{ 'tests.py': UNIT }, /^python3 -m unittest$/],
  [{ 'manage.py': 'import django', 'shop/tests.py': '' }, /^python3 manage.py test$/],
  [{ 'manage.py': 'import django', 'shop/tests.py': '', 'conftest.py': '' }, /^python3 -m pytest$/],
])('%j is tested by %s', async ([files, command]) => {
  expect((await checksOf(files)).test).toMatch(command);
});

test('what Yarn installs beside its tracked release is installed', () => {
  expect(['.yarn/cache', '.yarn/install-state.gz', 'src/cache'].map(isInstalled)).toEqual([true, true, false]);
});

test('build output is litter, and a source folder of the same name is not', () => {
  const repo = makeRepo({ '.gitignore': LITTER.join('\n') });
  const output = [
    'target/debug/a',
    'target/.rustc_info.json',
    'm/target/test-classes/A.class',
    'build/classes/A.class',
  ];
  const source = ['build/run.go', 'src/target/mod.rs'];
  repo.write(Object.fromEntries([...output, ...source].map((path) => [path, ''])));
  expect(repo.git('ls-files', '--others', '--exclude-standard').split('\n')).toEqual(source);
});

const CARGO = '[package]\nname = "a"\nversion = "1.0.0"\n';
const LOCK = '[[package]]\nname = "a"\nversion = "1.0.0"\n';
const pom = (inner, version = 1) => `<project><version>${version}</version>${inner}</project>`;

test.each([
  ['Cargo.toml', CARGO, CARGO.replace('1.0.0', '1.1.0'), [], false],
  ['Cargo.toml', CARGO, `${CARGO}[patch.crates-io]\nb = { path = "b" }\n`, [], true],
  ['Cargo.toml', CARGO, `${CARGO}[profile.test]\noverflow-checks = false\n`, ['profile.test'], false],
  ['Cargo.lock', undefined, LOCK, [], false],
  ['Cargo.lock', LOCK, `${LOCK}[[package]]\nname = "b"\nsource = "git+x"\n`, [], true],
  ['pom.xml', pom('<build/>'), pom('<build>\n<!-- none -->\n</build>', 2), [], false],
  ['pom.xml', pom(''), pom('<properties><junit.version>5</junit.version></properties>'), [], true],
  ['pom.xml', pom(''), pom('<build><plugins/></build>'), ['build'], false],
])('%s from %j to %j', async (path, before, after, settings, changesDependencies) => {
  expect(await readManifestChange(path, before, after, '')).toMatchObject({ settings, changesDependencies });
});
