import { readFileSync, readdirSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ajv } from 'ajv';
import fc from 'fast-check';
import { lexer } from 'marked';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { scriptSchema } from '../../src/agents/script-file.ts';
import { packagePath } from '../../src/base/assets.ts';
import { frontMatter } from '../../src/delivery/plans/parse.ts';
import { graphSchema } from '../../src/flows/graph/schema.ts';
import { flowSchema } from '../../src/flows/schema.ts';
import { sourcesSchema } from '../../src/oracle/sources/file.ts';
import { policySchema, taskSchema } from '../../src/project/schemas.ts';
import { parseYaml } from '../../src/project/yaml.ts';
import { commandReference, forEditors, jsonSchemaOf, keyReference, withDefinitions } from './generate.js';
import { CHECK, POLICY, TASK } from './meanings.js';

const FORMATS = {
  ratchet: [policySchema, 'ratchet.yaml', POLICY],
  task: [taskSchema, 'A task file', { ...POLICY, ...TASK }],
  plan: [frontMatter, 'A plan’s front matter', { ...POLICY, ...TASK }],
  flow: [flowSchema, 'A flow'],
  graph: [graphSchema, 'An objective graph'],
  scrapers: [sourcesSchema, 'scrapers.yaml'],
  script: [scriptSchema, 'A script of attempts'],
};
const schemas = Object.fromEntries(Object.entries(FORMATS).map(([name, format]) => [name, jsonSchemaOf(...format)]));

function publishedForm(name) {
  const schema = forEditors(schemas[name]);
  if (name !== 'script') return withDefinitions(schema);
  // A script may also be the bare list.
  const { title, $schema, ...keys } = schema;
  const [step, list] = keys.properties.attempts.anyOf;
  const attempts = { ...list, items: { anyOf: [...step.anyOf, { type: 'null' }] } };
  return withDefinitions({ title, $schema, anyOf: [{ ...keys, properties: { attempts } }, attempts] });
}

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  ...readdirSync(packagePath('docs'), { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));
const textOf = (page) => readFileSync(packagePath(page), 'utf8');

// Where one of these three fails, `npm run references` writes the files again.
test('the command reference is that of the code', async () => {
  await expect(commandReference()).toMatchFileSnapshot(packagePath('docs/reference/commands.md'));
});

test('the key reference is that of the code', async () => {
  const check = schemas.ratchet.properties.checks.additionalProperties.anyOf.find(({ properties }) => properties);
  const sections = [
    ['ratchet.yaml', schemas.ratchet, POLICY],
    ['A check', check, CHECK],
    ['A task', schemas.task, TASK],
  ];
  await expect(keyReference(sections)).toMatchFileSnapshot(packagePath('docs/reference/keys.md'));
});

test.each(Object.keys(FORMATS))('the JSON Schema of %s is that of the code', async (name) => {
  await expect(`${JSON.stringify(publishedForm(name), null, 2)}\n`).toMatchFileSnapshot(
    packagePath(`schemas/${name}.json`),
  );
});

const ajv = new Ajv({ strict: false, validateFormats: false });
const published = Object.fromEntries(Object.keys(FORMATS).map((name) => [name, ajv.compile(publishedForm(name))]));

function isRead(name, data) {
  try {
    return Boolean(parseYaml(stringify(data), 'example', FORMATS[name][0]));
  } catch {
    return false;
  }
}

// A bare list is some steps of a flow.
const examples = PAGES.flatMap((page) => lexer(textOf(page)))
  .filter(({ lang, text }) => lang === 'yaml' && parse(text))
  .map(({ text }) => (text.startsWith('-') ? { steps: parse(text) } : parse(text)))
  .map((data) => ({ data, name: Object.keys(FORMATS).find((name) => isRead(name, data)) }));

test('each YAML example of the manual is read by Ratchet, and an editor would take it too', () => {
  expect(examples.length).toBeGreaterThan(10);
  expect(examples.filter(({ name, data }) => !published[name]?.(data))).toEqual([]);
  for (const budget of [{ atempts: 1 }, { usd: 'lots' }, { usd: -1 }])
    expect(published.ratchet({ budget })).toBe(false);
  expect(published.ratchet({ gate: 'never' })).toBe(false);
  const scripts = [['a.patch', null, { files: { a: null } }], [{ pach: 'a' }], { attempts: 'a.patch' }];
  expect(scripts.map((script) => published.script(script))).toEqual([true, false, false]);
});

test('an editor takes every other spelling of those examples that Ratchet reads', () => {
  const spellings = [
    () => null,
    String,
    (value) => String(value).toUpperCase(),
    (value) => value?.[0] ?? 'off',
    () => true,
  ];
  let read = 0;
  const agrees = ({ name, data }, place, spell) => {
    let left = place % JSON.stringify(data).split(':').length;
    const respelt = JSON.parse(JSON.stringify(data), (key, value) =>
      /^\D/.test(key) && left-- === 0 ? spell(value) : value,
    );
    return !isRead(name, respelt) || (++read > 0 && published[name](respelt));
  };
  const cases = [fc.constantFrom(...examples), fc.nat(40), fc.constantFrom(...spellings)];
  fc.assert(fc.property(...cases, agrees), { seed: 1, numRuns: 400 });
  expect(read).toBeGreaterThan(100);
});

test('every link in the manual leads to a page, and to a heading on it', () => {
  const anchorsOf = (file) =>
    lexer(readFileSync(file, 'utf8')).flatMap(({ type, text }) =>
      type === 'heading'
        ? text
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-')
        : [],
    );
  const links = PAGES.flatMap((page) =>
    [
      ...textOf(page)
        .replace(/`[^`\n]*`/g, '')
        .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
    ].map(([, path, anchor]) => ({ page, path, anchor })),
  );
  const broken = links.filter(({ page, path, anchor }) => {
    const file = packagePath(path ? join(dirname(page), path) : page);
    return !existsSync(file) || (anchor !== '' && !anchorsOf(file).includes(anchor));
  });
  expect(links.length).toBeGreaterThan(50);
  expect(broken).toEqual([]);
});
