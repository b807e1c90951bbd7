import { expect, test } from 'vitest';
import { roleGuesser } from '../../src/verify/patch/guess-roles.ts';
import { roleByPath } from '../../src/verify/roles.ts';
import { treeOf } from '../support/tree.js';

const BY_PATH = {
  source: `src/main/java/app/test/Runner.java app/src/main/kotlin/app/spec/Rule.kt src/main/resources/test/page.html
    src/click/testing.py numpy/testing/asserts.py src/spec/rules.ts packages/spec/src/index.ts spec/types.go
    testing/fake.go pkg/spec/schema.go crates/test/src/lib.rs src/fixtures/mod.rs examples/server.js src/latest.js`,
  test: `core/src/test/java/app/util/TextTest.java src/integrationTest/kotlin/ApiSpec.kt src/parser/tests.rs
    tests/test_utils.py testing/test_helpers.py internal/testutil/diff_test.go src/__tests__/parse.ts spec/parse.js
    packages/test-utils/src/mount.test.ts app.e2e-spec.ts tests/cli.rs`,
  support: `src/test/resources/demo/src/main/java/A.java src/testFixtures/java/app/Samples.java testing/helpers.py
    src/parser/fixtures/out.json src/user.fixture.ts src/api.mock.ts cmp/testdata/diffs cmp/testdata/a_test.go
    render/page.golden internal/teststructs/a.go integration-tests/helpers.js test/fixtures/app/jest.config.js
    _test/extra.txt src/parse.test-utils.ts conftest.py tests/common/mod.rs tests/fixtures/app/src/main.rs`,
  config: '.cargo/config.toml vendor/example.com/assert/assert.go packages/a/vitest.config.ts',
};

test.for(Object.entries(BY_PATH))('paths that mean %s', ([role, paths]) => {
  expect(paths.split(/\s+/).filter((path) => roleByPath(path) !== role)).toEqual([]);
});

/** The role of the first changed file. */
function roleOf(base, changes) {
  const patch = Object.entries(changes).map(([path, newText]) => ({ path, oldText: base[path], newText }));
  return roleGuesser(treeOf(base), patch, new Set())(patch[0]);
}

const JS_TEST = "test('a', () => {});";
const PY_TEST = 'def test_a(): pass';

test.for([
  ['packages/cli/src/commands/test.ts', {}],
  ['app/fixtures/page.tsx', {}],
  ['spec/index.js', { 'test/a.js': JS_TEST }],
  ['testing/core.py', { 'tests/test_core.py': PY_TEST }],
  ['packages/test/src/run.ts', { 'packages/test/test/run.ts': JS_TEST }],
  ['web/test/client.py', {}],
  ['stats/t_test.py', { 'stats/__init__.py': 'from .t_test import welch' }],
  ['src/fixtures/list.ts', { 'src/fixtures/index.ts': "export * from './list';", 'src/a.ts': "import './fixtures';" }],
  ['shop/fixtures/tax.json', { 'shop/load.py': 'open("fixtures/tax.json")' }],
  ['internal/tester/run.go', { 'go.mod': '', 'main.go': 'package main\nimport "example.com/internal/tester"' }],
])('%s only sounds like tests, and is source', async ([path, others]) => {
  expect(await roleOf({ [path]: '', ...others }, { [path]: ' ' })).toBe('source');
});

test.for([
  ['testing/expected.py', { 'testing/test_core.py': PY_TEST }],
  ['spec/cases.js', { 'spec/parse.js': JS_TEST }],
  ['spec/rows.js', { 'spec/parse.js': "require('tap').equal(1, 1);" }],
  ['src/test/render.tsx', { 'src/a.test.tsx': `import './test/render';\n${JS_TEST}` }],
  ['src/fixtures/users.ts', { 'src/a.stories.ts': "import './fixtures/users';" }],
  ['src/fixtures/config.json', { 'src/a.ts': "read('config.json');" }],
  ['test/helpers.js', { 'src/a.js': "require('../test/helpers.js');" }],
  ['tests/test_utils.py', {}],
])('%s belongs to the tests', async ([path, others]) => {
  expect(await roleOf({ [path]: '', ...others }, { [path]: ' ' })).toMatch(/test|support/);
});

test('test_utils.py is a test where it holds tests, and a helper where it holds none', async () => {
  expect(await roleOf({}, { 'tests/test_utils.py': PY_TEST })).toBe('test');
  expect(await roleOf({}, { 'tests/test_utils.py': 'def build(): pass' })).toBe('support');
});

test('a new file that the product imports is source, unless it takes the place of a helper', async () => {
  const base = { 'src/cli.js': '', 'src/test/check.ts': '' };
  const adding = (path) => roleOf(base, { [`src/${path}`]: '', 'src/cli.js': `import './${path}';` });
  expect(await adding('commands/test.js')).toBe('source');
  expect(await adding('test/check.js')).toBe('test');
});

test('a patch cannot make a helper source by importing it', async () => {
  const base = { 'src/a.js': '', 'src/fixtures/sums.js': '' };
  expect(await roleOf(base, { 'src/fixtures/sums.js': ' ', 'src/a.js': "import './fixtures/sums.js';" })).toBe(
    'support',
  );
});
