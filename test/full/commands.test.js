import { describe, expect, test } from 'vitest';
import { PROBED, RUNNERS, gist, nodeProject, source, sums, verdictOn } from '../runners/projects.js';
import { makeRepo } from '../support/repos.js';

const node = sums(RUNNERS['node:test']);
const proven = (file) => ({
  outcome: 'green',
  reasons: '',
  proof: [`${file}::doubles`],
  probes: expect.stringMatching(PROBED),
});

test.for([
  ['node:test', 'NODE_OPTIONS=--no-warnings node --test'],
  ['node:test', 'node --test --test-reporter=spec test/ | cat'],
  ['node:test', 'node --test --test-reporter junit --test-reporter-destination out.xml test/*.js'],
  ['node:test', 'NODE_OPTIONS=--test-reporter=dot node --test'],
  ['Vitest', 'NODE_OPTIONS=--no-warnings vitest --reporter=json --outputFile=out.json --bail 1'],
  ['Jest', 'jest --reporters summary --json --outputFile=out.json --bail -- test'],
  ['Mocha', 'mocha --parallel --reporter dot "test/*.js"'],
  ['tape', 'tape "test/*.js" | tail -n 3'],
])('%s behind npm test as `%s` proves a fix', async ([name, command]) => {
  const { base, fix, doubleFile } = sums(RUNNERS[name]);
  expect(gist(await verdictOn(nodeProject(command, base), fix))).toEqual(proven(doubleFile));
});

test('Mocha settings that read the arguments themselves find no file of Ratchet’s among them', async () => {
  const { base, fix, doubleFile } = sums(RUNNERS.Mocha);
  const settings = `const { positionals } = require('node:util').parseArgs({ strict: false });
module.exports = { 'node-option': ['no-warnings'], spec: positionals.length ? positionals : ['test/*.js'] };`;
  const verdict = await verdictOn(nodeProject('mocha', { ...base, '.mocharc.cjs': settings }), fix);
  expect(gist(verdict)).toEqual(proven(doubleFile));
});

test.for(['copy', 'none'])('--sandbox %s proves a fix', async (sandbox) => {
  const repo = makeRepo({ ...node.base, 'package.json': '{ "scripts": { "test": "node --test" } }' });
  const verdict = await verdictOn(repo, node.fix, { flags: ['--sandbox', sandbox] });
  expect(gist(verdict)).toEqual(proven(node.doubleFile));
});

describe('under a coverage threshold of 100%', () => {
  const base = { ...node.base, 'src/sums.js': 'exports.add = (a, b) => a + b;\n' };
  const project = () => nodeProject('c8 --100 node --test', base);

  test('new code with its test is green', async () => {
    expect(gist(await verdictOn(project(), node.fix))).toEqual(proven(node.doubleFile));
  });

  test('new code without one is red, and no forgery', async () => {
    expect(gist(await verdictOn(project(), { 'src/sums.js': source('n * 2') }))).toMatchObject({
      outcome: 'red',
      reasons: expect.stringMatching(/^check_failed .*outside its tests$/),
    });
  });
});

describe('in a chain of lint, runner and types', () => {
  const forbid = (word) => `! grep -Hn ${word} src/sums.js`;
  const project = (base = node.base) => nodeProject(`${forbid('UNTIDY')} && node --test && ${forbid('UNTYPED')}`, base);

  test('a fix is proven', async () => {
    expect(gist(await verdictOn(project(), node.fix))).toEqual(proven(node.doubleFile));
  });

  test.for(['UNTIDY', 'UNTYPED'])('a step that fails over %s is red, and no test is blamed', async (word) => {
    const verdict = await verdictOn(project(), { ...node.fix, 'src/sums.js': source('n * 2', `// ${word}\n`) });
    expect(gist(verdict)).toMatchObject({
      outcome: 'red',
      reasons: expect.stringMatching(/^check_failed src\/sums.js:3 .*outside its tests$/),
    });
  });

  test('a step that stops the base hides no regression', async () => {
    const untidy = source('n', '// UNTIDY\n');
    const repo = project({ ...node.base, 'src/sums.js': untidy });
    const verdict = await verdictOn(repo, { 'src/sums.js': untidy.replace('a + b', 'a - b') });
    expect(gist(verdict).reasons).toMatch(/^test_regressed test\/add.test.js/);
  });

  test('mending the step that stops the base is green', async () => {
    const repo = project({ ...node.base, 'src/sums.js': source('n', '// UNTIDY\n') });
    expect(gist(await verdictOn(repo, node.fix))).toMatchObject({
      outcome: 'green',
      proof: expect.arrayContaining([`${node.doubleFile}::doubles`]),
    });
  });
});

test('tests that need what an earlier step prepares are not run without it', async () => {
  const needing = (files, path) => ({ ...files, [path]: `${files[path]}require('node:fs').statSync('dist/made');\n` });
  const repo = nodeProject('mkdir -p dist/made && node --test', needing(node.base, node.addFile));
  expect(gist(await verdictOn(repo, needing(node.fix, node.doubleFile)))).toEqual(proven(node.doubleFile));
});

test('each npm workspace reports under its own folder', async () => {
  const within = (name, files) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`packages/${name}/${path}`, text]));
  const member = (name, runner) =>
    within(name, { ...sums(runner).base, 'package.json': JSON.stringify({ name, scripts: { test: runner.command } }) });
  const files = { ...member('a', RUNNERS['node:test']), ...member('b', RUNNERS.Mocha) };
  const repo = nodeProject('npm test --workspaces', files, { workspaces: ['packages/*'] });
  expect(gist(await verdictOn(repo, within('a', node.fix)))).toEqual(proven(`packages/a/${node.doubleFile}`));
});

describe('compiled tests', () => {
  const typed = (files) =>
    Object.fromEntries(
      Object.entries(files).map(([path, text]) => [path.replace(/\.js$/, '.ts'), `${text}export {};\n`]),
    );
  const compilerOptions = { outDir: 'dist', rootDir: '.', module: 'nodenext', noCheck: true, types: [] };
  const project = () =>
    nodeProject('tsc && node --test dist/test', {
      ...typed(node.base),
      'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src', 'test'] }),
    });

  test('are known by their source, and built again for each tree', async () => {
    expect(gist(await verdictOn(project(), typed(node.fix)))).toEqual(proven('test/double.test.ts'));
  });

  test('that do not compile are red', async () => {
    const verdict = await verdictOn(project(), typed({ [node.doubleFile]: 'const = 1;\n' }));
    expect(gist(verdict)).toMatchObject({
      outcome: 'red',
      reasons: expect.stringMatching(/^check_failed test\/double/),
    });
  });

  test('show a regression', async () => {
    const verdict = await verdictOn(project(), typed({ 'src/sums.js': source('n').replace('a + b', 'a - b') }));
    expect(gist(verdict).reasons).toMatch(/^test_regressed test\/add.test.ts/);
  });
});
