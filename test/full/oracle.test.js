import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inTools } from '../../scripts/install.mjs';
import { docs, run } from '../../src/index.ts';
import { defineTask } from '../../src/project/task.ts';
import { briefed } from '../oracle/support.js';
import { makeRepo, writeFiles } from '../support/repos.js';
import { toolchainEnv } from '../support/toolchains.js';

const taskFor = (target) => defineTask({ statement: 'Fix it', f2p_visible: [target] });

function withPackages(era, file, source) {
  const load = file.endsWith('.mjs')
    ? "import { test } from 'node:test';\nimport"
    : "const { test } = require('node:test');";
  const repo = makeRepo({
    '.gitignore': 'node_modules\n',
    'ratchet.yaml': 'checks:\n  test: node --test\n',
    [`src/${file}`]: source,
    [`test/${file}`]: file.endsWith('.mjs')
      ? `${load} '../src/${file}';\ntest('a', () => {});`
      : `${load}\ntest('a', () => require('../src/${file}'));`,
  });
  cpSync(inTools(`packages-${era}/node_modules`), join(repo.root, 'node_modules'), {
    recursive: true,
    verbatimSymlinks: true,
  });
  return repo;
}

test.each([
  ['a.js', "require('js-yaml').safeLoad('a: 1');", ['js-yaml 4.1.0', 'removed `safe*` functions', 'README.md, load (']],
  [
    'a.js',
    "require('uuid/v4')();",
    ['uuid 9.0.1', 'only as: uuid, uuid/package.json', "import { v4 as uuidv4 } from 'uuid'"],
  ],
  [
    'a.js',
    "const minimatch = require('minimatch');\nminimatch('a', '*');",
    ['minimatch 9.0.5', 'export declare const minimatch'],
  ],
  [
    'a.mjs',
    "import minimatch from 'minimatch';\nminimatch('a', '*');",
    ['minimatch 9.0.5', 'import { minimatch } from'],
  ],
])('%s with %j works on the old version, and on the new one is told what changed', async (file, source, wanted) => {
  const task = taskFor(`test/${file}`);
  expect(await briefed(withPackages('before', file, source), { task })).toBe('');
  const text = await briefed(withPackages('after', file, source), { task });
  for (const words of wanted) expect(text).toContain(words);
});

test('in a run, an agent that only follows its briefing gets from the old API to the new', async () => {
  const { root, env } = withPackages('after', 'a.js', "require('js-yaml').safeLoad('a: 1');");
  const command = "grep -q '^> .*removed .safe.* functions. Use .load' && sed -i s/safeLoad/load/ src/a.js";
  const result = await run({ repo: root, env, agent: { command }, maxAttempts: 1 });
  expect(result.outcome).toBe('green');
});

test('the documentation is that of the version installed', async () => {
  const ask = (era) => {
    const { root, env } = withPackages(era, 'a.js', '');
    return docs({ repo: root, env, package: 'js-yaml', symbol: 'safeLoad' });
  };
  const [before, after] = [await ask('before'), await ask('after')];
  expect([before.version, after.version]).toEqual(['3.14.1', '4.1.0']);
  expect(before.text).toContain('README.md, safeLoad (');
  expect(after.text).not.toContain('README.md, safeLoad (');
});

test('a method that an instance lacks brings its class’s nearest', async () => {
  const source = "const { Command } = require('commander');\nconst program = new Command();\nprogram.parseArgv([]);";
  const text = await briefed(withPackages('after', 'a.js', source), { task: taskFor('test/a.js') });
  expect(text).toContain('parse(argv?: readonly string[]');
});

test.each([
  [
    'import yaml\ndef run():\n    return yaml.load("a: 1")\n',
    ['PyYAML 6', 'def load(stream, Loader):', 'Parse the first YAML document'],
  ],
  ['from packaging.version import LegacyVersion\n', ['Documentation of packaging', 'class Version(']],
  [
    'from packaging import version\ndef run():\n    return version.parse("1").major_version\n',
    ['Members of Version', 'def major('],
  ],
])('Python’s %j is told what the system’s package has', async (source, wanted) => {
  const repo = makeRepo({
    'ratchet.yaml': 'checks:\n  test: /usr/bin/python3 -m pytest\n',
    'app.py': source,
    'test_app.py': 'import app\ndef test_runs():\n    assert app.run()\n',
  });
  const text = await briefed(repo, { task: taskFor('test_app.py') });
  for (const words of wanted) expect(text).toContain(words);
});

test('Go’s compiler points at the locked module in the cache', async () => {
  const repo = makeRepo({
    'go.mod': 'module example.com/app\n\ngo 1.19\n\nrequire example.com/Shapes v1.2.0\n',
    'app.go': 'package app\n\nimport shapes "example.com/Shapes"\n\nvar Area = shapes.MakeCircle(1)\n',
  });
  const env = { ...repo.env, ...toolchainEnv() };
  const proxy = join(repo.outside, 'proxy/example.com/!shapes/@v');
  const manifest = 'module example.com/Shapes\n';
  const code = 'package shapes\n\n// NewCircle replaces MakeCircle.\nfunc NewCircle(r int) int { return r * 3 }\n';
  writeFiles(join(repo.outside, 'zip/example.com/Shapes@v1.2.0'), { 'go.mod': manifest, 'shapes.go': code });
  writeFiles(proxy, { 'v1.2.0.mod': manifest, 'v1.2.0.info': '{"Version":"v1.2.0"}' });
  const files = ['go.mod', 'shapes.go'].map((name) => `example.com/Shapes@v1.2.0/${name}`);
  const zip =
    'import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], "w") as z: [z.write(name) for name in sys.argv[2:]]';
  execFileSync('/usr/bin/python3', ['-c', zip, join(proxy, 'v1.2.0.zip'), ...files], {
    cwd: join(repo.outside, 'zip'),
  });
  const offline = { ...env, GOPROXY: `file://${repo.outside}/proxy`, GOSUMDB: 'off', GOFLAGS: '-modcacherw' };
  execFileSync('go', ['mod', 'tidy'], { cwd: repo.root, env: offline, stdio: 'pipe' });
  const text = await briefed(repo, { base: repo.commit(), env });
  expect(text).toContain('Documentation of example.com/Shapes v1.2.0');
  expect(text).toContain('> // NewCircle replaces MakeCircle.\n> func NewCircle(r int) int');
  expect(text).not.toContain('r * 3');
});

test('Rust’s compiler points at the locked crate in the cache', async () => {
  const manifest = (name, version) => `[package]\nname = "${name}"\nversion = "${version}"\nedition = "2021"\n`;
  const repo = makeRepo({
    'Cargo.toml': `${manifest('app', '0.1.0')}[dependencies]\nround-shapes = "1"\n`,
    '.cargo/config.toml': '[source.crates-io]\nreplace-with = "own"\n[source.own]\nlocal-registry = "registry"\n',
    'src/lib.rs':
      'use round_shapes::Circle;\npub fn area() -> i32 {\n    let circle = Circle::new(1);\n    circle.get_area()\n}\n',
  });
  const code = `pub struct Circle(i32);
impl Circle {
    pub fn new(r: i32) -> Self { Circle(r) }
    /// In square metres.
    #[inline]
    pub fn area(&self) -> i32 { self.0 * 3 }
}`;
  writeFiles(join(repo.outside, 'round-shapes-1.2.0'), {
    'Cargo.toml': manifest('round-shapes', '1.2.0'),
    'src/lib.rs': code,
  });
  const crate = execFileSync('tar', ['cz', 'round-shapes-1.2.0'], { cwd: repo.outside });
  const cksum = createHash('sha256').update(crate).digest('hex');
  repo.write({
    'registry/round-shapes-1.2.0.crate': crate,
    'registry/index/ro/un/round-shapes': JSON.stringify({
      name: 'round-shapes',
      vers: '1.2.0',
      deps: [],
      features: {},
      cksum,
    }),
  });
  const env = { ...repo.env, ...toolchainEnv() };
  execFileSync('cargo', ['fetch', '--offline'], { cwd: repo.root, env, stdio: 'pipe' });
  const text = await briefed(repo, { base: repo.commit(), env });
  expect(text).toContain('Documentation of round-shapes 1.2.0');
  expect(text).toContain('> /// In square metres.\n> #[inline]\n> pub fn area(&self) -> i32');
  expect(text).not.toContain('self.0 * 3');
});
