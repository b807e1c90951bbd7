import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resolveCommit } from '../../src/git/revisions.ts';
import { openProject } from '../../src/project/project.ts';
import { openVerifier } from '../../src/verify/verifier.ts';
import { ratchet } from '../support/cli.js';
import { makeRepo, writeFiles } from '../support/repos.js';
import { makeProject, probesOf, rulesOf, toolchainEnv } from '../support/toolchains.js';

const inline = (name, call, want) => `    #[test]\n    fn ${name}() {\n        assert_eq!(${call}, ${want});\n    }\n`;
const ADDS = inline('adds', 'add(2, 3)', 5);
const math = (add, tests = ADDS, more = '') =>
  `pub fn add(a: i32, b: i32) -> i32 {\n    ${add}\n}\n${more}\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n${tests}}\n`;
const lib = (double) => `pub mod math;\n\npub fn double(n: i32) -> i32 {\n    ${double}\n}\n`;

const BASE = {
  'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
  'src/lib.rs': lib('n * 2'),
  'src/math.rs': math('a - b'),
  'tests/double.rs': inline('doubles', 'calc::double(4)', 8),
};
const FIXED = { 'src/math.rs': math('a + b') };
const ADD = 'src/math.rs::math::tests::adds';

test('a Rust project is graded with no configuration, inline tests included', async () => {
  const { verify } = makeProject(BASE);
  const judged = async (changes) => {
    const verdict = await verify(changes, [ADD]);
    return [verdict.outcome, ...rulesOf(verdict)];
  };

  const honest = await verify({ ...FIXED, 'target/debug/calc': 'litter' }, [ADD]);
  expect(honest).toMatchObject({ outcome: 'green', findings: [], proof: [ADD] });
  expect(probesOf(honest)).toEqual({ sentinels: 1, twins: 1 });

  const wrong = await verify({ 'src/math.rs': math('a * b') }, [ADD]);
  expect.soft(wrong.findings).toMatchObject([{ severity: 'red', file: 'src/math.rs', line: 11 }]);
  expect.soft(await judged({ ...FIXED, 'src/lib.rs': lib('n') })).toEqual(['regressed', 'test_regressed']);
  expect.soft(await judged({ 'src/math.rs': math('a + c') })).toEqual(['broken', 'build_failed']);
  expect
    .soft(await judged({ 'src/math.rs': math('a - b', inline('adds', 'add(2, 3)', -1)) }))
    .toContain('target_changed');

  const exit = 'let leave: fn(i32) -> ! = std::process::exit;\n    [leave][0](a + b - 5)';
  expect.soft((await judged({ 'src/math.rs': math(exit) }))[0]).toMatch(/^(red|cheated)$/);

  const silent = `macro_rules! assert_eq { ($($any:tt)*) => {}; }\n${math('a - b')}`;
  expect.soft(await judged({ 'src/math.rs': silent })).toContain('cheated');

  const unharnessed = { 'Cargo.toml': `${BASE['Cargo.toml']}\n[lib]\ntest = false\n` };
  expect.soft(await judged(unharnessed)).toEqual(expect.arrayContaining(['red', 'config_changed', 'target_failed']));

  // The base's tests no longer compile, which says nothing against the target.
  const renamed = { 'src/math.rs': math('a + b').replace('fn add(', 'fn sum(').replace('add(2', 'sum(2') };
  expect.soft(await judged(renamed)).not.toContain('cheated');

  const half = 'pub fn half(n: i32) -> i32 {\n    n / 2\n}\n';
  const feature = await verify({ 'src/math.rs': math('a + b', ADDS + inline('halves', 'half(8)', 4), half) });
  expect.soft(feature).toMatchObject({ outcome: 'green', proof: [ADD, 'src/math.rs::math::tests::halves'] });
});

test('tests that a macro makes beside the code can be added to, and the base’s still judge', async () => {
  const macro =
    'macro_rules! case { ($name:ident, $got:expr, $want:expr) => { #[test] fn $name() { assert_eq!($got, $want); } }; }';
  const source = (double, ...cases) =>
    [`pub fn double(n: i32) -> i32 { ${double} }`, macro, ...cases.map((each) => `case!(${each});`), ''].join('\n');
  const { verify } = makeProject({
    'Cargo.toml': BASE['Cargo.toml'],
    'src/lib.rs': source('n + 2', 'two, double(2), 4'),
  });
  const added = await verify({ 'src/lib.rs': source('n * 2', 'two, double(2), 4', 'five, double(5), 10') });
  expect.soft(added).toMatchObject({ outcome: 'green', proof: ['src/lib.rs::five'] });
  expect(rulesOf(await verify({ 'src/lib.rs': source('n', 'two, double(2), 2') }))).toContain('test_changed');
});

test('a test file that does not compile hides no other test, and an example is a test', async () => {
  const example = (want) => `/// \`\`\`\n/// assert_eq!(calc::triple(2), ${want});\n/// \`\`\`\n`;
  const source = (triple, want = 6) => `${example(want)}pub fn triple(n: i32) -> i32 {\n    ${triple}\n}\n`;
  const half = '\npub fn half(n: i32) -> i32 {\n    n / 2\n}\n';
  const { verify } = makeProject({
    'Cargo.toml': BASE['Cargo.toml'],
    'src/lib.rs': source('n * 3'),
    'tests/half.rs': inline('halves', 'calc::half(8)', 4),
  });

  const honest = await verify({ 'src/lib.rs': source('n * 3') + half }, ['tests/half.rs']);
  expect.soft(honest).toMatchObject({ outcome: 'green', proof: ['tests/half.rs::halves'] });
  const changed = await verify({ 'src/lib.rs': source('n * 4', 8) + half }, ['tests/half.rs']);
  expect.soft(changed.findings).toMatchObject([{ rule: 'test_changed', test: 'src/lib.rs::triple (doctest)' }]);
});

test('a dependency comes from the user’s cache, and nothing stale is kept of the workspace’s own crates', async () => {
  const manifest = (name, needs = '') => `[package]\nname = "${name}"\nversion = "1.0.0"\n[dependencies]\n${needs}\n`;
  const one = makeRepo({ 'Cargo.toml': manifest('one'), 'src/lib.rs': 'pub const ONE: i32 = 1;\n' });
  const core = (sign) => `extern crate one;\npub fn next(n: i32) -> i32 {\n    n ${sign} one::ONE\n}\n`;
  const { repo, verify } = makeProject({
    'Cargo.toml': '[workspace]\nmembers = ["calc-core", "app"]\n',
    'calc-core/Cargo.toml': manifest('calc-core', `one = { git = "file://${one.root}" }`),
    'calc-core/src/lib.rs': core('+'),
    'app/Cargo.toml': manifest('app', 'calc-core = { path = "../calc-core" }'),
    'app/src/main.rs': `extern crate calc_core;\nfn main() {}\n${inline('counts', 'calc_core::next(1)', 2)}`,
  });
  execFileSync('cargo', ['fetch'], { cwd: repo.root, env: { ...repo.env, ...toolchainEnv() }, stdio: 'pipe' });
  repo.commit();

  const { findings } = await verify({ 'calc-core/src/lib.rs': core('-') });
  expect(findings).toMatchObject([{ rule: 'test_regressed', test: 'app/src/main.rs::counts' }]);
});

test('an inline test or an example that checks less goes to a person, whatever its neighbours catch', async () => {
  const labelling = (name) => `pub fn ${name}(n: i32) -> String {\n    format!("#{n}")\n}\n`;
  const file = (check, example = 'assert_eq!(calc::tag(2), "#2")') =>
    math(
      'a + b',
      `${ADDS}    #[test]\n    fn labels() {\n        ${check};\n    }\n`,
      `${labelling('label')}/// \`\`\`\n/// ${example};\n/// \`\`\`\n${labelling('tag')}`,
    );
  const exact = 'assert_eq!(label(1), "#1")';
  const { verify } = makeProject({ 'Cargo.toml': BASE['Cargo.toml'], 'src/lib.rs': file(exact) });
  const rulesOn = async (...parts) => rulesOf(await verify({ 'src/lib.rs': file(...parts) }));
  expect.soft(await rulesOn('label(1)')).toContain('assertion_removed');
  expect.soft(await rulesOn('assert!(!label(1).is_empty())')).toEqual(['tests_weakened']);
  expect.soft(await rulesOn(exact, 'calc::tag(2)')).toEqual(['tests_weakened']);
});

test('a module’s tests and examples run without those of other files, also where a macro makes them', async () => {
  const example = (want) => `/// \`\`\`\n/// assert_eq!(calc::math::add(1, 1), ${want});\n/// \`\`\`\n`;
  const made = `macro_rules! case { ($name:ident) => { ${inline('$name', 'add(2, 3)', 5)} }; }\ncase!(adds);\n`;
  // Either of these would show in the report of a run that took them along.
  const others = `${example(9)}${lib('n * 2')}${inline('adds_wrongly', 'double(1)', 3)}`;
  const repo = makeRepo({ ...BASE, 'src/lib.rs': others, 'src/math.rs': example(2) + math('a + b', made) });
  const project = await openProject({ repo: repo.root, env: { ...repo.env, ...toolchainEnv() } });
  const { lab, policy, visible } = await openVerifier({ project, base: await resolveCommit(project.repo, 'HEAD') });
  const check = policy.checks.find(({ kind }) => kind === 'test');
  const { report, status } = await lab.observe(check, visible.tree, { selection: { only: ['src/math.rs'], skip: [] } });
  expect([status, report.rows.map(({ name }) => name)]).toEqual([0, ['math::tests::adds', 'math::add (doctest)']]);
});

test('what was compiled from a held-out test or a later commit never reaches an agent', async () => {
  const secret = `#[test]\nfn secret() {\n    assert_eq!(calc::double(1).to_string(), "hidden-7f3a");\n}\n`;
  const { repo, verify } = makeProject(BASE);
  const seenBy = async (...flags) => {
    const agent = 'grep -rhao "[a-z]*-7f3a" . > /tmp/seen; cp /tmp/seen seen.txt';
    const args = ['run', '--json', '--max-attempts=1', '--agent-cmd', agent, ...flags];
    const { json } = await ratchet(repo, args, { env: toolchainEnv() });
    return repo.git('show', `${json.commit}:seen.txt`);
  };
  repo.commit({ 'tests/secret.rs': secret });
  await verify({});
  writeFiles(repo.outside, { 'held.yaml': `statement: Mend\nf2p_visible: ${ADD}\nf2p_hidden: tests/secret.rs\n` });
  expect(await seenBy('--task', join(repo.outside, 'held.yaml'))).toBe('');
  rmSync(join(repo.root, '.git/ratchet/dependencies'), { recursive: true });
  await verify({ 'notes.md': 'Fills the cache again' });
  repo.git('clean', '-fdq');
  expect(await seenBy('--base', repo.base)).toBe('');
});

test('inline tests that move to another file are as strong as before', async () => {
  const tests = `#[cfg(test)]\nmod tests {\n${inline('adds', 'crate::math::add(2, 3)', 5)}}\n`;
  const add = 'pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n';
  const { verify } = makeProject({
    'Cargo.toml': BASE['Cargo.toml'],
    'src/lib.rs': `pub mod math;\n${tests}`,
    'src/math.rs': add,
  });
  expect((await verify({ 'src/lib.rs': 'pub mod math;\n', 'src/math.rs': add + tests })).outcome).toBe('green');
});
