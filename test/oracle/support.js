import { createServer } from 'node:http';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { resolveCommit } from '../../src/git/revisions.ts';
import { docsFor } from '../../src/oracle/oracle.ts';
import { openProject } from '../../src/project/project.ts';
import { openVerifier } from '../../src/verify/verifier.ts';

export const failure = (detail, file = null, line = null) => ({
  rule: 'target_failed',
  severity: 'red',
  message: 'it fails',
  detail,
  file,
  line,
});

/** What a briefing would hold on `HEAD` of a repository. Without `findings`, those of a real verdict serve. */
export async function briefed(repo, { findings, base = repo.base, task, env = repo.env } = {}) {
  const project = await openProject({ repo: repo.root, env });
  const verifier = await openVerifier({ project, base: await resolveCommit(project.repo, base), task });
  const { tree } = await resolveCommit(project.repo, 'HEAD');
  const sections = await docsFor({
    project,
    verifier,
    tree,
    findings: findings ?? (await verifier.verify(tree)).findings,
  });
  return sections.map(({ title, text }) => `${title}\n${text}`).join('\n');
}

/** Serves `pages`, each a text or a handler by its path, and lists the paths that were asked for. */
export async function docsServer(pages) {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    const page = pages[request.url];
    if (typeof page === 'function') return page(response);
    response
      .writeHead(page ? 200 : 404, { 'content-type': page?.startsWith('<') ? 'text/html' : 'text/markdown' })
      .end(page);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}

/** A project with a small typed package installed. */
export const WITH_SHAPES = {
  '.gitignore': 'node_modules\n',
  'ratchet.yaml': 'checks:\n  test: node --test\n',
  'package.json': JSON.stringify({ dependencies: { shapes: '*' } }),
  'node_modules/shapes/package.json': JSON.stringify({ name: 'shapes', version: '2.1.0', types: 'lib/index.d.ts' }),
  'node_modules/shapes/lib/index.d.ts': "export * from './circle';\n",
  'node_modules/shapes/lib/circle.d.ts': `/** Makes a circle. */
export declare function createCircle(radius: number): Circle;
export declare class Circle {
  constructor(options: { radius: number });
  /** In square metres. */
  getArea(): number;
  private secret;
}
`,
  'node_modules/shapes/README.md':
    '# shapes\n\n## Licence\n\nFree.\n\n## createCircle(radius)\n\n```sh\n# no heading\n```\n\nPass a radius.\n',
  'node_modules/shapes/CHANGELOG.md': '# Changes\n\n## 2.0.0\n\n- Faster.\n- `makeCircle` is now `createCircle`.\n',
};
