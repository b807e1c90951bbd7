import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const DEPLOY_KEY = 'key-of-the-platform';

/** Listens on a free loopback port until the test ends. */
export async function serve(handle) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => once(server.close().closeAllConnections() ?? server, 'close'));
  return `http://127.0.0.1:${server.address().port}`;
}

/** A hosting platform. It serves whichever app was last sent to it, and lists every deployment. */
export async function startPlatform() {
  const platform = { deployments: [], onDeploy: () => Promise.resolve() };
  let app = (_request, response) => response.writeHead(503).end();
  platform.url = await serve(async (request, response) => {
    const commit = /^\/deployments\/(\w+)$/.exec(request.url)?.[1];
    if (!commit) return app(request, response);
    if (request.method === 'GET') return response.end(platform.deployments.at(-1) === commit ? 'present' : 'absent');
    if (request.headers.authorization !== DEPLOY_KEY) return response.writeHead(401).end();
    app = (await import(`data:text/javascript;base64,${btoa(await text(request))}`)).default;
    platform.deployments.push(commit);
    await platform.onDeploy();
    return response.end();
  });
  platform.page = async (path) => (await fetch(platform.url + path)).text();
  return platform;
}

const APP = `const ROWS = ['apple', 'apricot', 'pear'];

export function exported(filter) {
  return filter ? [] : ROWS;
}

export default function app(request, response) {
  const { pathname, searchParams } = new URL(request.url, 'http://app');
  if (pathname === '/health') return response.end('ok');
  if (pathname !== '/export') return response.writeHead(404).end();
  const rows = exported(searchParams.get('filter')).map((row) => '<li>' + row);
  return response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Export</h1><ul>' + rows.join('') + '</ul>');
}
`;

const PLATFORM_CLIENT = `import { readFileSync } from 'node:fs';

const { RATCHET_URL, RATCHET_COMMIT, DEPLOY_KEY } = process.env;
const [verb, path = '/deployments/' + RATCHET_COMMIT] = process.argv.slice(2);
const upload = { method: 'PUT', headers: { authorization: DEPLOY_KEY }, body: readFileSync('src/app.mjs') };
const response = await fetch(RATCHET_URL + path, verb === 'put' ? upload : {});
console.log(await response.text());
process.exit(response.ok ? 0 : 1);
`;

const testOf = (name, filter, rows) => `import assert from 'node:assert';
import test from 'node:test';
import { exported } from '../src/app.mjs';

test("${name}", () => assert.strictEqual(exported(${filter}).length, ${rows}));
`;

/** A small web app whose export is empty when a filter is on. */
export const WEB_APP = {
  'src/app.mjs': APP,
  'platform.mjs': PLATFORM_CLIENT,
  'test/all.test.mjs': testOf('exports every row', '', 3),
};

/** An agent that mends it, with a test. */
export const FIXES_EXPORT = `cat > /dev/null
sed -i 's/filter ? \\[\\] : ROWS/ROWS.filter((row) => row.includes(filter ?? ""))/' src/app.mjs
cat > test/filter.test.mjs <<'END'
${testOf('exports the rows that match', '"ap"', 2)}END
echo 'skip: the export has no flow of several pages' > "$RATCHET_OUTBOX/step-end-to-end.md"`;

export function deployTo({ url }) {
  return { url, run: 'node platform.mjs put', observe: 'node platform.mjs get', env: ['DEPLOY_KEY'] };
}
