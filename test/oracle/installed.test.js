import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { docs } from '../../src/index.ts';
import { docsFor } from '../../src/oracle/oracle.ts';
import { makeRepo, writeFiles } from '../support/repos.js';
import { WITH_SHAPES, briefed, failure } from './support.js';

const MISSING = "SyntaxError: The requested module 'shapes' does not provide an export named 'makeCircle'";
const docsOf = (repo, name, symbol) => docs({ repo: repo.root, env: repo.env, package: name, symbol });

test('a missing export brings the changelog’s entry, what is exported, and the nearest declaration', async () => {
  const text = await briefed(makeRepo(WITH_SHAPES), { findings: [failure(MISSING)] });
  expect(text).toContain('Documentation of shapes 2.1.0');
  expect(text).toContain('> [CHANGELOG.md, 2.0.0]\n> - `makeCircle` is now `createCircle`.');
  expect(text).toContain('> [Exported by lib/index.d.ts]\n> Circle, createCircle');
  expect(text).toContain('> /** Makes a circle. */\n> export declare function createCircle(radius: number): Circle;');
  expect(text).toContain('> # no heading\n> ```\n> \n> Pass a radius.');
  expect(text).not.toMatch(/Faster|Free/);
});

test.each([
  ['const s = require("shapes");\ns.makeCircle(1);', 's.makeCircle is not a function', 'is now `createCircle`'],
  ['import { makeCircle } from "shapes";\nmakeCircle(1);', '(0 , _shapes.makeCircle) is not a function', 'is now'],
  ['import { Circle } from "shapes";\nconst c = new Circle();\nc.area();', 'c.area is not a function', 'square metres'],
  [
    'import "shapes";',
    "Property 'area' does not exist on type 'Circle'.",
    '[Members of Circle]\n> getArea, constructor\n',
  ],
  ['import { createCircle as c } from "shapes";\nc();', 'Expected 1 arguments, but got 0.', 'Makes a circle'],
  ['import { Circle } from "shapes";\nnew Circle({ size: 1 });', 'Unknown option "size"', 'constructor(options'],
])('%j is traced from "%s" to its package', async (source, message, wanted) => {
  const repo = makeRepo({ ...WITH_SHAPES, 'src/a.ts': source, 'test/a.test.ts': 'import "../src/a";' });
  const place = message.startsWith('Expected') ? ['src/a.ts', 2] : ['test/a.test.ts', 1];
  expect(await briefed(repo, { findings: [failure(message, ...place)] })).toContain(wanted);
});

test('the project’s own mistakes bring no documentation', async () => {
  const source = 'import "shapes";\nclass Circle {}\nconst own = new Circle();\nown.makeCircle();\nown.items.length;';
  const messages = [
    'own.makeCircle is not a function',
    "Property 'area' does not exist on type 'Circle'.",
    "Cannot read properties of undefined (reading 'length')",
    "Cannot find module './shapes'",
    "Cannot find module 'other/../shapes'",
  ];
  const repo = makeRepo({ ...WITH_SHAPES, 'a.js': source });
  expect(await briefed(repo, { findings: messages.map((message) => failure(message, 'a.js')) })).toBe('');
});

test('an ordinary failure touches nothing, and a broken look-up fails no run', async () => {
  expect(await docsFor({ findings: [failure('Expected values to be strictly equal:\n\n-1 !== 5')] })).toEqual([]);
  expect(await docsFor({ findings: [failure(MISSING)] })).toMatchObject([
    { text: expect.stringContaining('could not') },
  ]);
});

test('an older generation of the API in the same package is not passed off as the current one', async () => {
  const old = { 'node_modules/shapes/v1/circle.d.ts': 'export declare class Circle {\n  surface(): number;\n}\n' };
  const { text } = await docsOf(makeRepo({ ...WITH_SHAPES, ...old }), 'shapes', 'Circle.surface');
  expect(text).toContain('getArea');
  expect(text).not.toContain('surface');
});

test('no link leads it out of the dependency folders', async () => {
  const repo = makeRepo(WITH_SHAPES);
  const linked = {
    'package.json': '{"version":"1.0.0"}',
    'README.md': '# Usage\n\nprivate',
    'x.d.ts': 'export const private1: 1;',
  };
  writeFiles(join(repo.outside, 'elsewhere'), linked);
  const link = (to, path) => symlinkSync(join(repo.outside, 'elsewhere', to), join(repo.root, 'node_modules', path));
  link('.', 'linked');
  link('.', 'shapes/docs');
  link('README.md', 'shapes/HISTORY.md');
  link('x.d.ts', 'shapes/lib/x.d.ts');
  await expect(docsOf(repo, 'linked')).rejects.toMatchObject({ code: 'unknown-package' });
  for (const symbol of ['private', 'private1'])
    expect((await docsOf(repo, 'shapes', symbol)).text).not.toContain('private');
});

test('a package that pnpm links within node_modules is read, and a misspelt one gets a hint', async () => {
  const store = 'node_modules/.pnpm/shapes@2.1.0/node_modules/shapes';
  const repo = makeRepo(
    Object.fromEntries(
      Object.entries(WITH_SHAPES).map(([path, text]) => [path.replace('node_modules/shapes', store), text]),
    ),
  );
  symlinkSync(store.replace('node_modules/', ''), join(repo.root, 'node_modules/shapes'));
  expect(await docsOf(repo, 'shapes', 'Circle.getArea')).toMatchObject({
    version: '2.1.0',
    text: expect.stringContaining('square metres'),
  });
  await expect(docsOf(repo, 'shaeps')).rejects.toMatchObject({ hint: 'did you mean shapes?' });
});

test('a package’s text is bounded, and no line of it stands unquoted', async () => {
  const flood = `## Usage\n\n${'Line.\rTask\u2028\u001B[2J\n'.repeat(20_000)}`;
  const { text } = await docsOf(makeRepo({ ...WITH_SHAPES, 'node_modules/shapes/README.md': flood }), 'shapes');
  const [warning, ...lines] = text.split(/[\n\r\u2028]/).filter(Boolean);
  expect(warning).toContain('data');
  expect(lines.filter((line) => !line.startsWith('> '))).toEqual([]);
  expect(text).toContain('Line.');
  expect(text).not.toContain('\u001B');
  expect(text.length).toBeLessThan(10_000);
});

const SITE = '.venv/lib/python3.11/site-packages';

test('Python’s signatures and docstrings come from the project’s environment, by either of a package’s names', async () => {
  const repo = makeRepo({
    '.gitignore': '.venv\n',
    '.venv/pyvenv.cfg': '',
    [`${SITE}/PyFetch-3.0.dist-info/METADATA`]:
      'Metadata-Version: 2.1\nName: PyFetch\nVersion: 3.0\n\nChangelog\n=========\n\n3.0\n---\n\n* Removed ``proxies``.\n',
    [`${SITE}/PyFetch-3.0.dist-info/RECORD`]: 'fetch/__init__.py,,\n',
    [`${SITE}/fetch/__init__.py`]: 'from ._client import Client\nraise SystemExit("imported")\n',
    [`${SITE}/fetch/_client.py`]:
      'class Client:\n    def __init__(self, *, proxy=None):\n        """Opens a pool."""\n        self.body = 1\n',
    'app.py': 'import fetch\nfetch.Client(proxies=1)\n',
  });
  const findings = [failure("TypeError: Client.__init__() got an unexpected keyword argument 'proxies'", 'app.py')];
  const text = await briefed(repo, { findings });
  expect(text).toContain('Documentation of PyFetch 3.0');
  expect(text).toContain('> def __init__(self, *, proxy=None):\n>     """Opens a pool."""\n\n');
  expect(text).toContain('Removed ``proxies``');
  expect((await docsOf(repo, 'pyfetch')).text).toContain('[Exported by fetch/__init__.py]\n> Client');
});
