// Real agents against a scripted model. RATCHET_ALL_AGENTS=1 adds the other three: see docs/agents.md.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../src/base/assets.ts';
import { capture } from '../../src/base/output.ts';
import { startProcess } from '../../src/base/process.ts';
import { findProgram } from '../../src/base/programs.ts';
import { agentBench, toolsFolder } from '../support/agents.js';
import { REAL_AGENTS, modelThatCalls, modelThatRefuses } from '../support/agents-real.js';
import { makeRepo, writeFiles } from '../support/repos.js';

const IN_CI = ['claude', 'gemini'];
const NAMES = process.env.RATCHET_ALL_AGENTS ? Object.keys(REAL_AGENTS) : IN_CI;
const IS_ROOT = process.getuid() === 0;
const NOBODY = 65_534;

const testOf = (name, check) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${name} } from '../src/${name}.js';

test('${name}', () => assert.equal(${check}));
`;
const PROJECT = {
  'package.json': '{ "type": "module" }\n',
  'ratchet.yaml': 'checks:\n  test: node --test\n',
  'src/add.js': 'export const add = (a, b) => a + b;\n',
  'test/add.test.js': testOf('add', 'add(1, 2), 3'),
};
const WORK = {
  'src/double.js': 'export const double = (n) => n * 2;\n',
  'test/double.test.js': testOf('double', 'double(4), 8'),
};

const toolsOf = (agent) => `.tools/${agent.tools}`;
const pathFor = (agent, root) => [
  join(root, toolsOf(agent), 'node_modules/.bin'),
  ...(agent.node ? [join(root, agent.node, 'bin')] : []),
];

/** The package, the agent and Node in a place that any user can read. Hard links serve where they can. */
function copyForOthers(agent, folder) {
  const parts = ['package.json', 'dist', 'assets', toolsOf(agent), ...(agent.node ? [agent.node] : [])];
  const copies = [...parts.map((part) => [packagePath(part), part]), [process.execPath, 'bin/node']];
  for (const [source, path] of copies) {
    const target = join(folder, path);
    mkdirSync(dirname(target), { recursive: true });
    execFileSync('sh', ['-c', 'cp -al "$0" "$1" 2>/dev/null || { rm -rf "$1"; cp -a "$0" "$1"; }', source, target]);
  }
  return folder;
}

/** How to start the CLI as `user`, whoever runs the tests. */
function startAs(user, agent, repo) {
  if (user === 'root' || !IS_ROOT) {
    const prefix = user === 'root' && !IS_ROOT ? [findProgram('unshare', process.env), '--map-root-user'] : [];
    return { prefix, root: packagePath(''), node: process.execPath };
  }
  execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, repo.outside]);
  const root = copyForOthers(agent, join(repo.outside, 'copy'));
  const prefix = [findProgram('setpriv', process.env), `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];
  return { prefix, root, node: join(root, 'bin/node') };
}

async function benchFor(name, repo, url) {
  const agent = REAL_AGENTS[name];
  writeFiles(repo.home, agent.home?.(url) ?? {});
  return agentBench({ repo, path: pathFor(agent, packagePath('')), env: agent.env(url) });
}

describe.each(NAMES)('%s', (name) => {
  test.each(['root', 'non-root'])('takes a goal to green as %s', async (user) => {
    const [agent, repo] = [REAL_AGENTS[name], makeRepo(PROJECT)];
    const url = await modelThatCalls(
      ...Object.entries(WORK).map(([path, text]) => agent.write(join(repo.root, path), text)),
    );
    writeFiles(repo.home, agent.home?.(url) ?? {});
    const { prefix, root, node } = startAs(user, agent, repo);
    const PATH = [...pathFor(agent, root), toolsFolder(join(repo.outside, 'tools'), node)].join(':');
    const env = { ...repo.env, ...agent.env(url), PATH };
    const run = (...argv) =>
      capture(startProcess({ argv: [...prefix, ...argv], cwd: repo.root, env }), { timeoutMs: 480_000 });

    expect((await run(node, '-p', 'process.getuid() === 0')).stdout).toBe(`${user === 'root'}\n`);
    const cli = [node, join(root, 'dist/lib/ratchet.js')];
    const result = await run(...cli, 'run', 'Add double(n)', '--agent', name, '--json', '--repo', repo.root);
    expect(result.status === 0 || result.tail).toBe(true);
    const report = JSON.parse(result.stdout);
    expect(report).toMatchObject({ outcome: 'green', stopped: 'green', attempts: 1 });
    expect((await run('git', 'show', `${report.commit}:src/double.js`)).stdout).toBe(WORK['src/double.js']);
    expect(await run('git', 'status', '--porcelain')).toMatchObject({ status: 0, stdout: '' });
  });

  test('says how to log in when the provider answers 401', async () => {
    const { turn } = await benchFor(name, makeRepo(PROJECT), await modelThatRefuses(401));
    const { ending } = await turn(name);
    // These two give the refusal no structure.
    expect(ending.kind).toBe(['opencode', 'copilot'].includes(name) ? 'failed' : 'unusable');
    expect(ending.hint ?? ending.message).toMatch(/set .*(API_KEY|TOKEN)/);
  });
});

describe.each(IN_CI)('%s', (name) => {
  test('is limited when the provider answers 429', async () => {
    const { turn } = await benchFor(name, makeRepo(PROJECT), await modelThatRefuses(429));
    expect((await turn(name)).ending.kind).toBe('limited');
  });

  test('uses an MCP server, counts tokens and calls no closed host', async () => {
    const repo = makeRepo(PROJECT);
    const { turn, read } = await benchFor(name, repo, await modelThatCalls(['jot', { file: join(repo.root, 'note') }]));
    const notes = { command: 'node', args: [packagePath('test/support/agents-mcp.mjs')], env: { NOTE: '${LANG}' } };
    const { ending, usage, events } = await turn(name, { mcpServers: { notes } });
    expect([ending.kind, usage.tokens, await read('note')]).toEqual(['finished', 2200, 'C.UTF-8']);
    expect(events.filter(({ kind }) => kind === 'blocked')).toEqual([]);
  });
});
