import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chooseAgent, installedAgents } from '../../src/agents/choose.ts';
import { Secrets } from '../../src/base/secrets.ts';
import { describeHost } from '../../src/base/host.ts';
import { programsFolder } from '../support/agents.js';
import { tempFolder, writeFiles } from '../support/repos.js';

function hostWith(programs, env) {
  const HOME = tempFolder();
  const PATH = programsFolder(Object.fromEntries(programs.map((name) => [name, `: > ${HOME}/started`])));
  return describeHost({ env: { HOME, PATH, ...env } });
}

test('takes the first choice, or else the first installed agent', async () => {
  const host = hostWith(['claude', 'opencode', 'gemini']);
  expect(await chooseAgent([], host)).toMatchObject({ name: 'gemini', choice: 'gemini' });
  expect(await chooseAgent(['OpenCode', 'gemini'], host)).toMatchObject({ name: 'opencode' });
  expect(await chooseAgent([{ command: 'true' }], host)).toMatchObject({ name: 'command' });
});

test.each([
  [[], [], 'no-agent', '--agent-cmd'],
  [[], ['claude'], 'agent-adapter-missing', 'npm install -g @agentclientprotocol/claude-agent-acp'],
  [['codex'], ['codex', 'gemini'], 'agent-adapter-missing', 'codex-acp'],
  [['gemini'], [], 'agent-missing', 'npm install -g @google/gemini-cli'],
  [['cluade'], [], 'unknown-agent', 'did you mean claude?'],
  [['claude-code'], [], 'unknown-agent', 'did you mean claude?'],
  [['claude -p'], [], 'unknown-agent', '{ command: '],
])('%j with %j installed is %s', async (choices, programs, code, hint) => {
  await expect(chooseAgent(choices, hostWith(programs))).rejects.toMatchObject({
    code,
    hint: expect.stringContaining(hint),
  });
});

test('lists installed agents and their logins, and starts none', () => {
  const host = hostWith(['claude-agent-acp', 'codex-acp', 'gemini', 'copilot'], { GEMINI_API_KEY: 'x', GH_TOKEN: 'y' });
  writeFiles(host.home, { '.codex/auth.json': '{"tokens":{}}', '.claude/settings.json': '{}' });
  const logins = Object.fromEntries(installedAgents(host).map(({ name, hasLogin }) => [name, hasLogin]));
  expect(logins).toEqual({ claude: false, codex: true, gemini: true, copilot: false });
  expect(existsSync(join(host.home, 'started'))).toBe(false);
});

test('no more than four characters of a secret are left where a text was cut before it was redacted', () => {
  const property = fc.property(
    fc.stringMatching(/^[A-Z\d]{8,40}$/),
    fc.nat(),
    fc.constantFrom('', '…'),
    (key, at, mark) => {
      const secrets = new Secrets();
      secrets.add([key]);
      const cut = at % key.length;
      const left = secrets.redactExcerpt(`${key.slice(cut)} a ${key} b ${key.slice(0, cut)}${mark}`);
      expect(left).toMatch(/^(\[redacted]|\w{0,4}) a \[redacted] b (\[redacted]|\w{0,4}…?)$/);
      expect([secrets.redactExcerpt('plain…'), secrets.redactExcerpt('')]).toEqual(['plain…', '']);
    },
  );
  fc.assert(property, { seed: 1 });
});

test('a secret is redacted wherever the stream is cut', () => {
  const secrets = new Secrets();
  secrets.addNamedIn({ A_TOKEN: 'ababab-12', DB: 'db://me:password-1@host', KEY_FILE: '/some/where' });
  const text = 'abab ababababab-12 password-1 /some/where abab';
  const property = fc.property(fc.array(fc.nat(text.length)), (cuts) => {
    const bounds = [0, ...cuts.toSorted((a, b) => a - b), text.length];
    let seen = '';
    const sink = secrets.filter((piece) => (seen += piece));
    bounds.slice(1).forEach((end, index) => sink.write(text.slice(bounds[index], end)));
    sink.end();
    expect(seen).toBe('abab abab[redacted] [redacted] /some/where abab');
  });
  fc.assert(property, { seed: 1 });
});
