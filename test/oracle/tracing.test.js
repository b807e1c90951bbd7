import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changesNaming, guidesOf } from '../../src/oracle/guides.ts';
import { findNodePackage } from '../../src/oracle/installed/javascript.ts';
import { suspectsOf } from '../../src/oracle/suspects.ts';
import { openProject } from '../../src/project/project.ts';
import { makeRepo, tempFolder, writeFiles } from '../support/repos.js';
import { treeOf } from '../support/tree.js';

const FEW = { seed: 1, numRuns: 12 };
const oneOf = fc.constantFrom;
const word = fc.stringMatching(/^w[a-z]{1,6}$/);
const newline = oneOf('\n', '\r\n');

/** Ways to bring package `@` in as `v0`, to hand a value on, and to use the last one. */
const TRACED = {
  javascript: {
    path: 'a.js',
    imports: [
      "import v0 from '@';",
      "import * as v0 from '@';",
      "import { a as v0 } from '@';",
      "const v0 = require('@');",
    ],
    steps: ['const NEW = OLD;', 'let NEW = await OLD.open(1);', 'const NEW = new OLD.Thing();'],
    use: 'OLD.missing();',
  },
  python: {
    path: 'a.py',
    imports: ['import @ as v0', 'from @ import a as v0', 'from @ import (b, v0)'],
    steps: ['NEW = OLD', 'NEW: T = OLD.open(a=1)', 'NEW, rest = OLD()'],
    use: 'OLD.missing()',
  },
  go: {
    path: 'a.go',
    imports: ['import v0 "@"', 'import (v0 "@")'],
    steps: ['var NEW = OLD.Open()', 'var NEW = &OLD.T{}'],
    use: 'var _ = OLD.missing()',
  },
};

test.for(Object.entries(TRACED))(
  'in %s a use is traced through assignments to its own import',
  async ([ecosystem, { path, imports, steps, use }]) => {
    const repo = makeRepo({ a: '' });
    const project = await openProject({ repo: repo.root, env: repo.env });
    const tree = repo.git('rev-parse', 'HEAD^{tree}').trim();
    const holds = async ([own, other], form, hops, end) => {
      const lines = [
        form.replace('@', other).replace('v0', 'av0'),
        form.replace('@', own),
        ...hops.flatMap((hop, at) =>
          [`av${at + 1}`, `v${at + 1}`].map((name) => hop.replace('NEW', name).replace('OLD', name.replace(/\d/, at))),
        ),
        use.replace('OLD', `v${hops.length}`),
      ];
      const shelf = {
        project,
        verifier: { visible: { tree } },
        files: { ...treeOf({ [path]: lines.join(end) + end }), tree },
        find: async (_ecosystem, module) => ({ name: module.split('.')[0] }),
      };
      const suspects = await suspectsOf(shelf, [{ ecosystem, name: 'missing', files: [path], line: null }]);
      expect(suspects).toMatchObject([{ name: own, topic: { name: 'missing' } }]);
    };
    const names = fc.uniqueArray(word, { minLength: 2, maxLength: 2 });
    await fc.assert(
      fc.asyncProperty(names, oneOf(...imports), fc.array(oneOf(...steps), { maxLength: 3 }), newline, holds),
      FEW,
    );
  },
);

test('a specifier leads to its package, with or without a scope and a path below it', async () => {
  const holds = async (scope, name, below) => {
    const source = tempFolder();
    writeFiles(source, { [`${scope}${name}/package.json`]: '{"version":"1.0.0"}', [`${scope}${name}/index.js`]: '' });
    const setting = {
      project: { repo: { root: tempFolder() } },
      files: treeOf({}),
      attachments: [{ path: 'node_modules', source }],
    };
    expect(await findNodePackage(setting, scope + name + below, '.')).toMatchObject({ name: scope + name });
    expect(await findNodePackage(setting, `../${scope}${name}`, '.')).toBeUndefined();
  };
  await fc.assert(fc.asyncProperty(oneOf('', '@a/', '@a.b-c/'), word, oneOf('', '/x', '/x/y.js'), holds), FEW);
});

test('a changelog gives the entry that names a word, under its release', async () => {
  const root = tempFolder();
  const holds = async (names, bullet, kind, end) => {
    const lines = names.flatMap((name, at) => [
      `## ${at}.0.0`,
      '',
      kind,
      '',
      `${bullet} Faster.`,
      `${bullet} \`${name}\` is new.`,
      '',
    ]);
    writeFiles(root, { 'CHANGELOG.md': lines.join(end) });
    const guides = await guidesOf({ guides: [{ root, path: 'CHANGELOG.md' }] });
    for (const [at, name] of names.entries())
      expect(changesNaming(guides, [name])).toEqual([
        { origin: `CHANGELOG.md, ${at}.0.0`, text: `${bullet} \`${name}\` is new.` },
      ]);
  };
  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(word, { minLength: 1, maxLength: 4 }),
      oneOf('-', '*'),
      oneOf('', '### Added'),
      newline,
      holds,
    ),
    FEW,
  );
});
