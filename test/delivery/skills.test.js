import { existsSync, readFileSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { stamped } from '../../src/delivery/skills/stamp.ts';
import { init, updateSkills } from '../../src/index.ts';
import { ratchet } from '../support/cli.js';
import { SOUND } from '../support/maths.js';
import { at, textIn } from '../support/own-agent.js';
import { makeRepo, writeFiles } from '../support/repos.js';

const NAMES = ['init', 'memory', 'next', 'plan', 'report', 'sync', 'update'].map((name) => `ratchet-${name}`);
const skill = (name) => `.claude/skills/ratchet-${name}/SKILL.md`;
const changes = ({ files }) => files.filter(({ action }) => action !== 'unchanged').map((f) => `${f.action} ${f.file}`);

async function withSkills(files) {
  const repo = makeRepo({ ...SOUND, ...files });
  await init(at(repo, { skills: true }));
  return repo;
}

test('a first init installs seven skills for each kind of agent, unless told not to', async () => {
  const repo = makeRepo({ 'AGENTS.md': '\uFEFF# Ours\r\n\r\nCosts $& more' });
  await init(at(repo, { skills: false }));
  expect(repo.git('status', '--short')).toBe('?? ratchet.yaml');
  repo.write({ 'ratchet.yaml': null });
  await init(at(repo));
  for (const folder of ['.claude/skills', '.agents/skills']) {
    const heads = readdirSync(join(repo.root, folder)).map((name) => textIn(repo, `${folder}/${name}/SKILL.md`));
    expect(heads.map((text) => parse(text.split('---\n')[1]))).toEqual(
      NAMES.map((name) => ({ name, description: expect.any(String) })),
    );
  }
  expect(textIn(repo, 'AGENTS.md')).toMatch(/^\uFEFF# Ours\r\n\r\nCosts \$& more\r\n\r\n<!-- ratchet:start -->\r\n/);
  expect(NAMES.filter((name) => !textIn(repo, 'AGENTS.md').includes(name))).toEqual([]);
  expect(changes(await updateSkills(at(repo)))).toEqual([]);
});

test('the skills name only commands that exist', async () => {
  const repo = await withSkills();
  const texts = NAMES.map((name) => textIn(repo, `.agents/skills/${name}/SKILL.md`)).join('');
  const named = [...texts.matchAll(/`ratchet (\w+)/g)].map(([, command]) => command);
  const { stdout } = await ratchet(repo, ['--help']);
  expect(named).toContain('submit');
  expect(named.filter((command) => !stdout.includes(`\n  ${command} `))).toEqual([]);
});

test('update refreshes what an earlier release wrote, and keeps every edit', async () => {
  const repo = await withSkills();
  const fresh = textIn(repo, skill('plan'));
  const section = textIn(repo, 'AGENTS.md');
  const edited = {
    [skill('sync')]: stamped('Old text').replace('Old', 'My'),
    [skill('next')]: `${stamped('Old text')}My line below the stamp\n`,
    [skill('init')]: 'A skill of my own',
  };
  repo.write({
    ...edited,
    [skill('plan')]: stamped('Old\ntext').replaceAll('\n', '\r\n'),
    '.claude/skills/ratchet-memory': null,
    '.agents': null,
    'AGENTS.md': `Above\n${stamped('<!-- ratchet:start -->\nOld text')}Below\n`,
  });
  expect(changes(await updateSkills(at(repo)))).toEqual([
    `kept ${skill('init')}`,
    `created ${skill('memory')}`,
    `kept ${skill('next')}`,
    `updated ${skill('plan')}`,
    `kept ${skill('sync')}`,
    'updated AGENTS.md',
  ]);
  expect(Object.keys(edited).map((file) => textIn(repo, file))).toEqual(Object.values(edited));
  expect(textIn(repo, skill('plan'))).toBe(fresh);
  expect(textIn(repo, 'AGENTS.md')).toBe(`Above\n${section}Below\n`);
  expect(existsSync(join(repo.root, '.agents'))).toBe(false);

  repo.write({ 'AGENTS.md': section.replace('never edit it', 'edit it') });
  expect(changes(await updateSkills(at(repo)))).toContain('kept AGENTS.md');
});

test('nothing is written through a link that leaves the repository', async () => {
  const repo = makeRepo(SOUND);
  writeFiles(repo.outside, { 'shared/AGENTS.md': 'Shared' });
  symlinkSync('../shared', join(repo.root, '.claude'));
  symlinkSync('../shared/AGENTS.md', join(repo.root, 'AGENTS.md'));
  await updateSkills(at(repo));
  expect(readdirSync(join(repo.outside, 'shared'))).toEqual(['AGENTS.md']);
  expect(readFileSync(join(repo.outside, 'shared/AGENTS.md'), 'utf8')).toBe('Shared');
});
