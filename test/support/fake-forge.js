import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { cleanEnv, tempFolder } from './repos.js';

const ROLES = { owner: 'admin', bot: 'write', person: 'write', outsider: 'read' };

export const roleOf = (user) => ROLES[user];
export const tokenOf = (user) => `secret-of-${user}`;

/** What a route throws to answer with an error. */
export function refusal(status, message, headers) {
  return Object.assign(new Error(message), { answer: { status, json: { message }, headers } });
}

export function found(value) {
  if (value === undefined) throw refusal(404, 'Not Found');
  return value;
}

/** The parameters of a path that fits a template such as `/issues/{number}`. */
export function matchPath(template, path) {
  const pattern = template.replaceAll('$', String.raw`\$`).replace(/\{(\w+)\}/g, '(?<$1>[^/]+)');
  const match = new RegExp(`^${pattern}$`, 'i').exec(path);
  return match && Object.fromEntries(Object.entries({ ...match.groups }).map(([k, v]) => [k, decodeURIComponent(v)]));
}

/**
 * The common part of the fake forges: a loopback server with a real bare repository at `gitPath`, which lasts as long as
 * the test and fails it on any `complaints`. `answer(request)` gives `{ status, json, headers }`. Each entry of `faults`
 * is `{ method, path, answer }` or `{ method, path, loseReply: true }`, and strikes once. `isDown` shows a maintenance page.
 * It answers from the test's own process, so a test must not block on a child that calls it.
 */
export async function startFakeForge(gitPath, answer) {
  const home = tempFolder();
  const env = cleanEnv(home, { GIT_DIR: join(home, 'repo.git'), EMAIL: 'forge@example.com', USER: 'forge' });
  const tryGit = (...args) => spawnSync('git', ['-c', 'user.name=Forge', ...args], { env });
  const git = (...args) => {
    const { status, stdout } = tryGit(...args);
    return status === 0 ? stdout.toString().trim() : undefined;
  };
  git('init', '--quiet', '--bare', '--initial-branch=main');
  const tip = (branch) => git('rev-parse', '--verify', '--quiet', `refs/heads/${branch}`);
  const mergedTree = (base, head) => git('merge-tree', '--write-tree', base, head);
  const merge = (base, head) => {
    const commit = git('commit-tree', mergedTree(base, head), '-p', tip(base), '-p', head, '-m', 'Merge');
    git('update-ref', `refs/heads/${base}`, commit);
    return commit;
  };
  const fake = { requests: [], faults: [], complaints: [], git, tryGit, tip, mergedTree, merge };

  async function serve(incoming, outgoing) {
    const [url, bytes] = [new URL(incoming.url, fake.url), await buffer(incoming)];
    const { method, headers } = incoming;
    const [scheme, credential = ''] = (headers.authorization ?? '').split(' ');
    const token = scheme === 'Basic' ? atob(credential).split(':')[1] : credential;
    const user = Object.keys(ROLES).find((name) => tokenOf(name) === token);
    const request = {
      method,
      url,
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
      headers,
      user,
      bytes,
    };
    if (fake.isDown)
      return outgoing.writeHead(url.pathname.startsWith(`${gitPath}/`) ? 503 : 200).end('<html>Back soon');
    if (user && url.pathname.startsWith(`${gitPath}/`)) return serveGit(request, outgoing, { gitPath, home });

    const index = fake.faults.findIndex((fault) => fault.method === method && fault.path.test(url.pathname));
    const [fault] = index < 0 ? [] : fake.faults.splice(index, 1);
    let reply = fault?.answer;
    try {
      if (!user) throw refusal(401, `Bad credentials: ${token}`, { 'www-authenticate': 'Basic' });
      reply ??= answer({ ...request, json: /json/.test(headers['content-type']) ? JSON.parse(bytes) : undefined });
    } catch (error) {
      if (!error.answer) fake.complaints.push(error.stack);
      reply = error.answer ?? { status: 400 };
    }
    fake.requests.push({ method, path: url.pathname, query: request.query, status: reply.status });
    if (fault?.loseReply) return outgoing.destroy();
    outgoing.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    return outgoing.end(JSON.stringify(reply.json));
  }

  // With no limit on idle connections, the server never closes one just as a request sets out on it.
  const server = createServer({ keepAliveTimeout: 0 }, (...exchange) => void serve(...exchange)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(fake.complaints).toEqual([]);
  });
  fake.url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(fake, { cloneUrl: fake.url + gitPath, pushUrl: env.GIT_DIR });
}

function serveGit({ method, url, headers, user, bytes }, outgoing, { gitPath, home }) {
  const env = cleanEnv(home, {
    GIT_PROJECT_ROOT: home,
    GIT_HTTP_EXPORT_ALL: '1',
    PATH_INFO: url.pathname.replace(gitPath, '/repo.git'),
    QUERY_STRING: url.search.slice(1),
    REQUEST_METHOD: method,
    CONTENT_TYPE: headers['content-type'],
    HTTP_CONTENT_ENCODING: headers['content-encoding'],
    REMOTE_USER: roleOf(user) === 'read' ? undefined : user,
  });
  const child = execFile('git', ['http-backend'], { env, encoding: 'buffer', maxBuffer: 2 ** 28 }, (_error, output) => {
    const end = output.indexOf('\r\n\r\n');
    const lines = output.subarray(0, end).toString().split('\r\n');
    const { Status = '200', ...rest } = Object.fromEntries(lines.map((line) => line.split(': ')));
    outgoing.writeHead(Number.parseInt(Status), rest).end(output.subarray(end + 4));
  });
  // A request with no body is answered before this is read.
  child.stdin.on('error', () => undefined).end(bytes);
}
