import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { docs } from '../../src/index.ts';
import { sectionsOf } from '../../src/oracle/sections.ts';
import { addressOf, parseSources } from '../../src/oracle/sources/file.ts';
import { locate } from '../../src/oracle/sources/locate.ts';
import { ratchet } from '../support/cli.js';
import { makeRepo } from '../support/repos.js';
import { WITH_SHAPES, briefed, docsServer, failure } from './support.js';

const guide = (heading) => `<html><nav><h2>Menu</h2></nav><h1>Shapes</h1><p>Welcome.</p>
<h2>${heading}<a href="#x">¶</a></h2><p>Call <code>createCircle</code> &amp; go.</p><script>track()</script>
<h3>Sizes</h3><pre>a\n  b</pre><h2>Sponsors</h2><p>Thanks.</p></html>`;

const sourcesAt = (url) => `version: 1
sources:
  shapes:
    url: ${url}
    section: Migration guide # kept
    expect: { contains: createCircle }
`;

async function serving(pages, path = '/{major}.{minor}/guide') {
  const server = await docsServer(pages);
  const repo = makeRepo({ ...WITH_SHAPES, 'scrapers.yaml': sourcesAt(server.url + path) });
  return { ...server, repo, ask: (options) => docs({ repo: repo.root, env: repo.env, package: 'shapes', ...options }) };
}

test('a section is cut by its heading from the installed version’s page, cached, and kept while the source is down', async () => {
  const pages = { '/2.1/guide': guide('Migration Guide') };
  const { ask, asked } = await serving(pages);
  const first = await ask();
  expect(first.text).toMatch(/Migration Guide\]\n> Call createCircle & go.\n> \n> ### Sizes\n> \n> a\n>   b$/);
  expect(first).toMatchObject({ problems: [], diff: null });
  expect(await ask()).toEqual(first);
  expect(asked).toEqual(['/2.1/guide']);

  delete pages['/2.1/guide'];
  expect(await ask({ refresh: true })).toMatchObject({
    text: first.text,
    problems: [expect.stringMatching(/yaml:3 .* 404; the copy/)],
  });
});

test('a moved heading is found, and its repair is a diff that git applies', async () => {
  const { repo, ask } = await serving({ '/2.1/guide': guide('Migrating: a guide') });
  const { stdout, stderr } = await ratchet(repo, ['docs', 'shapes', '--repair']);
  expect(stderr).toMatch(/line 5.*no heading "Migration guide"; "Migrating: a guide" is the most similar/);
  expect(repo.git('status', '--short')).toBe('');
  execFileSync('git', ['apply'], { cwd: repo.root, env: repo.env, input: stdout });
  expect(readFileSync(join(repo.root, 'scrapers.yaml'), 'utf8')).toContain('section: "Migrating: a guide" # kept\n');
  expect(await ask()).toMatchObject({
    text: expect.stringContaining('Call createCircle'),
    problems: [expect.stringContaining('uncommitted')],
  });
  repo.commit();
  expect(await ask()).toMatchObject({ problems: [], repairs: [] });
});

test.each([
  ['# A\n## Set-up\nkey\n## Other\nkey', 'Setup', 'found', 'Set-up'],
  ['# A\n## Install\nmoved away\n## Installation\nkey', 'Install', 'moved', 'Installation'],
  ['# A\nx\n## Getting going\nkey\n## Other\nx', 'Usage', 'moved', 'Getting going'],
  ['# A\nx\n## One\nkey\n## Other\nkey', 'Usage', 'lost', undefined],
  ['# A\nx\n## Usage\nLog in to read on', 'Usage', 'lost', undefined],
  ['# A\nx\n## Version 3\nkey', 'Version 2', 'lost', undefined],
])('in %j, "%s" is %s', (page, heading, kind, now) => {
  const located = locate(sectionsOf(page), heading, { contains: ['key'], lacks: [], minChars: 1 }, []);
  expect([located.kind, located.section?.heading]).toEqual([kind, now]);
});

test('a redirect is followed on the same host only, and an endless page is cut short', async () => {
  const other = await docsServer({});
  const redirect = (location) => (response) => response.writeHead(302, { location }).end();
  const endless = (response) => {
    const more = () => response.write(`${'words '.repeat(10_000)}\n\n`);
    response.on('drain', more).writeHead(200, { 'content-type': 'text/plain' });
    response.write('# Migration guide\n\ncreateCircle\n\n');
    more();
  };
  const pages = { '/2.1/guide': redirect(`${other.url}/guide`), '/endless': endless };
  const { ask } = await serving(pages);
  expect((await ask()).problems).toEqual([expect.stringContaining('another host')]);
  expect(other.asked).toEqual([]);
  pages['/2.1/guide'] = redirect('/endless');
  const { text, problems } = await ask({ refresh: true });
  expect([problems, text.includes('words words'), text.length < 10_000]).toEqual([[], true, true]);
});

test('neither a candidate’s sources, nor its version, nor a test’s words change what is fetched', async () => {
  const { url, asked } = await docsServer({ '/2.1.0': guide('Migration guide') });
  const install = 'mkdir -p node_modules/shapes && cp shapes/package.json node_modules/shapes';
  const repo = makeRepo({
    'ratchet.yaml': `setup: ${install}\n`,
    'shapes/package.json': '{"version":"2.1.0","exports":"./a.js"}',
    'scrapers.yaml': sourcesAt(`${url}/{version}`),
  });
  const findings = [failure(`Cannot find module 'shapes/../../steered?x=${url}/steered'`)];
  repo.commit({
    'scrapers.yaml': sourcesAt(`${url}/steered`),
    'shapes/package.json': '{"version":"6.6.6","exports":"./a.js"}',
  });
  expect(await briefed(repo, { findings })).toContain('shapes 6.6.6');
  expect(asked).toEqual([]);
  repo.git('checkout', repo.base, 'shapes');
  repo.commit();
  expect(await briefed(repo, { findings })).toContain('Call createCircle');
  expect(asked).toEqual(['/2.1.0']);
});

test('only a plain version fills an address', () => {
  const versions = ['v1.2.3', '2.0rc1', '1/../..', '1.0.0-x?y', undefined];
  const addresses = versions.map((version) => addressOf({ url: '/{version}' }, version));
  expect(addresses).toEqual(['/1.2.3', '/2.0rc1', undefined, undefined, undefined]);
});

test('a faulty sources file is an error with its line, and still lets a briefing have what is installed', async () => {
  const repo = makeRepo({ ...WITH_SHAPES, 'scrapers.yaml': 'sources:\n  shapes:\n    ulr: x\n' });
  await expect(docs({ repo: repo.root, env: repo.env, package: 'shapes' })).rejects.toThrow('scrapers.yaml:3');
  expect(await briefed(repo, { findings: [failure("Cannot find module 'shapes/x'")] })).toContain('createCircle');
});

test.each([
  'file:///guide',
  'https://{version}.example.com/',
  'https://me:key@example.com/',
  'https://example.com/{symbol}',
])('the address %s is refused', (url) => {
  expect(() => parseSources(`sources:\n- package: a\n  url: "${url}"`, 's.yaml')).toThrow('s.yaml:3');
});
