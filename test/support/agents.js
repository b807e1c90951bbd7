import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chooseAgent } from '../../src/agents/choose.ts';
import { findProgram } from '../../src/base/programs.ts';
import { makeRepo, tempFolder } from './repos.js';
import { openWorkspace } from './workspaces.js';

const TOOLS = 'bash bwrap cat chmod cp dirname env git grep head ln ls mkdir mkfifo rm setsid sh sleep tr wc yes';

/** A folder for the PATH with the usual tools and this Node, and none of the machine's own agents. */
export function toolsFolder(folder = tempFolder(), node = process.execPath) {
  mkdirSync(folder, { recursive: true });
  for (const name of TOOLS.split(' ')) symlinkSync(findProgram(name, process.env), join(folder, name));
  symlinkSync(node, join(folder, 'node'));
  return folder;
}

/** A real workspace with a `.git`, and `turn(choice, overrides)` to let an agent work in it. */
export async function agentBench({ repo = makeRepo({ 'a.txt': 'one\n' }), env, path = [], ...spec } = {}) {
  const PATH = [...path, toolsFolder()].join(':');
  const gitDir = join(repo.outside, 'agent-git');
  repo.git('clone', '--quiet', repo.root, gitDir);
  const attachments = [{ path: '.git', source: join(gitDir, '.git'), isMounted: true }];
  const opened = await openWorkspace(repo, { env: { PATH, ...env }, attachments, ...spec });
  let turns = 0;
  const turn = async (choice, overrides) => {
    const agent = await chooseAgent([choice], opened.host);
    const events = [];
    const logFile = join(repo.outside, 'logs', `${++turns}.log`);
    const result = await agent.takeTurn({
      workspace: opened.workspace,
      briefing: 'Do the task.',
      attempt: 1,
      hosts: [],
      mcpServers: {},
      watchdogMs: 100_000,
      logFile,
      signal: new AbortController().signal,
      ...overrides,
      onEvent: (event) => {
        events.push(event);
        overrides?.onEvent?.(event);
      },
    });
    return { ...result, events, log: existsSync(logFile) ? readFileSync(logFile, 'utf8') : undefined };
  };
  const read = async (file) => {
    const { status, stdout } = await opened.workspace.run({ argv: ['cat', file], timeoutMs: 60_000 });
    return status === 0 ? stdout : undefined;
  };
  return { ...opened, repo, turn, read };
}

/** A folder for the PATH with shell scripts, given as { name: body }. */
export function programsFolder(scripts) {
  const folder = tempFolder();
  for (const [name, body] of Object.entries(scripts)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return folder;
}

export function activityOf({ events }) {
  return events.filter(({ kind }) => kind === 'activity').map(({ text }) => text);
}
