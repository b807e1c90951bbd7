import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { exportedBy } from '../../src/oracle/declarations.ts';
import { findCrate, findGoModule } from '../../src/oracle/installed/caches.ts';
import { findPythonPackage } from '../../src/oracle/installed/python.ts';
import { addressOf, parseSources } from '../../src/oracle/sources/file.ts';
import { repairDiff } from '../../src/oracle/sources/repair.ts';
import { tempFolder, writeFiles } from '../support/repos.js';

const FEW = { seed: 1, numRuns: 15 };
const version = fc.tuple(fc.integer({ min: 1, max: 30 }), fc.nat(30), fc.nat(30)).map((parts) => parts.join('.'));
const newline = fc.constantFrom('\n', '\r\n');

/** A project with these files, on a machine whose one cache holds `cached`. */
function settingOf(files, cached) {
  const home = tempFolder();
  writeFiles(home, cached);
  const host = { home, env: { GOMODCACHE: home, CARGO_HOME: home } };
  return { project: { host }, attachments: [{ path: '.venv', source: home }], files: { text: (path) => files[path] } };
}

test('go.mod gives a module’s version on one line or in a block, beside modules with like names', async () => {
  const isFound = async (own, other, isBlock, remark, end) => {
    const lines = [`a.test/Kit/more v${other}`, `a.test/Kit v${own}${remark}`, `a.test/Kits v${other}`];
    const listed = isBlock
      ? ['require (', ...lines.map((line) => `\t${line}`), ')']
      : lines.map((line) => `require ${line}`);
    const setting = settingOf({ 'go.mod': ['module m', ...listed].join(end) }, { [`a.test/!kit@v${own}/a.go`]: '' });
    expect(await findGoModule(setting, 'a.test/Kit/part', 'src')).toMatchObject({
      name: 'a.test/Kit',
      version: `v${own}`,
    });
  };
  const remarks = fc.constantFrom('', ' // indirect');
  await fc.assert(fc.asyncProperty(version, version, fc.boolean(), remarks, newline, isFound), FEW);
});

test('of two locked versions of a crate, the manifest’s is taken in any form', async () => {
  const forms = fc.constantFrom(
    (wanted) => `[dependencies]\nmy-kit = "${wanted}"`,
    (wanted) => `[dev-dependencies]\nmy-kit={ features = ["a"], version = "^${wanted}" }`,
    (wanted) => `[dependencies.my-kit]\nfeatures = ["a"]\nversion = '${wanted}'`,
    (wanted) => `[workspace.dependencies]\n  my-kit.version = "~${wanted}"`,
  );
  const isFound = async (own, form, end) => {
    const both = [own, '31.0.0'];
    const lock = both.flatMap((one) => ['[[package]]', 'name = "my-kit"', `version = "${one}"`]).join(end);
    const cached = Object.fromEntries(both.map((one) => [`registry/src/r/my-kit-${one}/src/lib.rs`, '']));
    const setting = settingOf({ 'Cargo.lock': lock, 'Cargo.toml': form(own).replaceAll('\n', end) }, cached);
    expect((await findCrate(setting, 'my_kit::part', '.')).version).toBe(own);
  };
  await fc.assert(fc.asyncProperty(version, forms, newline, isFound), FEW);
});

test('a Python package’s metadata is found by the name that it is imported or installed under', async () => {
  const isFound = async (own, asked, end) => {
    const site = 'lib/python3/site-packages';
    const setting = settingOf(
      {},
      {
        'pyvenv.cfg': '',
        [`${site}/kit/__init__.py`]: '',
        [`${site}/Py_Kit-${own}.dist-info/RECORD`]: ['_native.py,,', 'kit/__init__.py,,'].join(end),
        [`${site}/Py_Kit-${own}.dist-info/METADATA`]: [
          'Metadata-Version: 2.1',
          'Name: Py-Kit',
          `Version: ${own}`,
          '',
          'Version: 0',
        ].join(end),
      },
    );
    expect(await findPythonPackage(setting, asked)).toMatchObject({ name: 'Py-Kit', importedAs: 'kit', version: own });
  };
  await fc.assert(
    fc.asyncProperty(version, fc.constantFrom('kit', 'kit.part', 'py-kit', 'Py.Kit'), newline, isFound),
    FEW,
  );
});

test('a repair of scrapers.yaml changes one heading, however the file is laid out and whatever the heading holds', () => {
  const heading = fc.stringMatching(/^[A-Z][\w :#'",[\]-]{0,12}[a-z]$/);
  const isRepaired = ([to, ...headings], collectionStyle) => {
    const source = stringify(
      { sources: { kit: { url: 'https://docs.test/', sections: headings } } },
      { collectionStyle },
    );
    const { heading: from, line } = parseSources(source, 'f')[0].sections.at(-1);
    const [{ sections }] = parseSources(applyPatch(source, repairDiff(source, [{ line, from, to }])), 'f');
    expect(sections.map((section) => section.heading)).toEqual([...headings.slice(0, -1), to]);
  };
  const headings = fc.uniqueArray(heading, { minLength: 2, maxLength: 4 });
  fc.assert(fc.property(headings, fc.constantFrom('block', 'flow'), isRepaired), FEW);
});

test('only a plain version gets into an address', () => {
  const source = { url: 'https://docs.test/{major}.{minor}/{version}' };
  const holds = (own, stray) => {
    expect(addressOf(source, `v${own}`)).toBe(`https://docs.test/${own.replace(/\.\d+$/, '')}/${own}`);
    expect(addressOf(source, `${own}${stray}`)).toBeUndefined();
  };
  fc.assert(fc.property(version, fc.stringMatching(/^[/?#@\\ ].{0,5}$/), holds), FEW);
});

/** Ways to offer a name, and ways to declare one that is not offered. */
const DECLARING = {
  'index.d.ts': [
    [
      'export declare function NAME(a: string): void;',
      'export interface NAME { inner: 1 }',
      'export { other as NAME };',
    ],
    ['declare const NAME: 1;', '// export const NAME = 1;'],
  ],
  'index.js': [['exports.NAME = 1;', 'export const NAME = () => { const inner = 1; };'], ['function NAME() {}']],
  'pkg/__init__.py': [
    ['def NAME(a):\n    inner = 1', 'from .core import other as NAME'],
    ['from os import NAME', '_NAME = 1'],
  ],
  'lib.rs': [
    ['pub fn NAME() {}', 'pub use crate::core::NAME;'],
    ['fn NAME() {}', 'use std::NAME;'],
  ],
};

test.for(Object.entries(DECLARING))('%s offers the names that it exports, and no others', async ([path, forms]) => {
  const [offering, hiding] = forms;
  const root = tempFolder();
  const lines = fc.array(fc.constantFrom(...offering, ...hiding), { minLength: 1 });
  const holds = async (chosen) => {
    writeFiles(root, { [path]: chosen.map((form, index) => `${form.replace('NAME', `name${index}`)}\n`).join('') });
    const offered = chosen.flatMap((form, index) => (offering.includes(form) ? `name${index}` : []));
    expect((await exportedBy({ entries: [{ root, path }] })).toSorted()).toEqual(offered.toSorted());
  };
  await fc.assert(fc.asyncProperty(lines, holds), FEW);
});
