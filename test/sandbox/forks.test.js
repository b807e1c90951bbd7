import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readTexts } from '../../src/git/blobs.ts';
import { makeRepo, writeFiles } from '../support/repos.js';
import { openWorkspace } from '../support/workspaces.js';

const FILES = {
  '.gitignore': 'out/\n*.log\n',
  'keep.txt': 'keep\n',
  'src/a.txt': 'a\n',
  'src/b.txt': 'b\n',
  'src/.gitignore': 'local\n',
  'old/deep/c.txt': 'c\n',
  'old/d.txt': 'd\n',
  'file-then-folder': 'f\n',
  'folder-then-file/e.txt': 'e\n',
  'größe "x".txt': 'g\n',
};

const EDITS = `set -e
echo A > src/a.txt; rm 'größe "x".txt'; chmod +x keep.txt; ln -s keep.txt link
rm -r old; mkdir -p old/deep; echo new > old/deep/n.txt
rm file-then-folder; mkdir file-then-folder; echo f > file-then-folder/f
rm -r folder-then-file; echo e > folder-then-file
mkdir out; echo x > out/x; echo x > src/local; echo x > src/run.log; echo y > 'new file'`;

describe.each(['auto', 'copy', 'none'])('a fork under --sandbox %s', (sandbox) => {
  test('gives the tree that git itself would, and leaves the checkout alone', async () => {
    const repo = makeRepo(FILES);
    const { workspace, sh } = await openWorkspace(repo, { sandbox });
    expect(await sh(EDITS)).toMatchObject({ status: 0 });
    const tree = await workspace.fork.snapshot();
    expect(repo.git('status', '--porcelain', '--ignored')).toBe('');

    repo.git('-c', `alias.edit=!${EDITS}`, 'edit');
    repo.commit();
    expect(tree).toBe(repo.git('rev-parse', 'HEAD^{tree}'));
  });

  test('holds exactly a tree that is not the base', async () => {
    const repo = makeRepo(FILES);
    repo.git('-c', `alias.edit=!${EDITS}`, 'edit');
    const tree = repo.git('rev-parse', `${repo.commit()}^{tree}`);
    repo.git('reset', '--hard', repo.base);
    await (await openWorkspace(repo, { sandbox })).dispose();

    const { sh } = await openWorkspace(repo, { sandbox, tree });
    const listing = await sh('find . ! -type d | cut -c3- | LC_ALL=C sort');
    expect(listing.stdout.trim()).toBe(repo.git('ls-tree', '-r', '--name-only', tree));
  });

  test('never shows one workspace what another wrote, in the tree or in dependencies', async () => {
    const repo = makeRepo(FILES);
    const source = join(repo.outside, 'modules');
    writeFiles(source, { 'lib/index.js': 'clean' });
    const attachments = [{ path: 'node_modules', source, isMounted: true }];
    const first = await openWorkspace(repo, { sandbox, attachments });
    await first.sh('echo -n dirty > node_modules/lib/index.js; touch node_modules/added stray.log; echo z > src/a.txt');
    expect((await first.workspace.fork.written()).toSorted()).toEqual(['src/a.txt', 'stray.log']);
    await first.dispose();

    const second = await openWorkspace(repo, { sandbox, attachments });
    const seen = await second.sh('cat node_modules/lib/index.js src/a.txt; ls node_modules; ls *.log');
    expect(seen.stdout).toBe('cleana\nlib\n');
    expect(readFileSync(join(source, 'lib/index.js'), 'utf8')).toBe('clean');
  });

  test('survives folders that are nested too deep to name, or named in another encoding', async () => {
    const { workspace, sh, dispose, repo } = await openWorkspace(makeRepo(FILES), { sandbox });
    const deep = `for _ in {1..25}; do mkdir ${'d'.repeat(200)}; cd d*; done`;
    expect((await sh(`set -e; echo new > new.txt; mkdir $'caf\\xe9'; (cd; ${deep}); ${deep}`)).status).toBe(0);
    expect(await workspace.fork.written()).toEqual(['new.txt']);
    const tree = await workspace.fork.snapshot();
    expect(await readTexts(repo, [`${tree}:new.txt`])).toEqual(['new\n']);
    await dispose();
    expect(existsSync(workspace.fork.folder)).toBe(false);
  });

  test('starts with the writes of the workspace that it follows', async () => {
    const { workspace, workspaces, sh } = await openWorkspace(makeRepo(FILES), { sandbox });
    await sh('mkdir out; echo built > out/x');
    const tree = await (await openWorkspace(makeRepo(FILES), { sandbox })).workspace.fork.snapshot();
    await workspaces.use({ tree, after: workspace }, async (next) => {
      expect((await next.run({ argv: ['cat', 'out/x'], timeoutMs: 60_000 })).stdout).toBe('built\n');
      expect(await next.fork.written()).toEqual([]);
    });
  });

  test('keeps the files of a repository that was made inside it, and never opens that repository', async () => {
    const repo = makeRepo(FILES);
    const { workspace, sh } = await openWorkspace(repo, { sandbox });
    const planted = join(repo.outside, 'ran');
    await sh(`git init -q inner; echo x > inner/x; git -C inner config core.fsmonitor 'touch ${planted}'; mkfifo pipe`);
    const tree = await workspace.fork.snapshot();
    expect(repo.git('diff', '--name-only', 'HEAD', tree)).toBe('inner/x');
    expect(existsSync(planted)).toBe(false);
  });

  test('does not copy an attached file through a link in the tree', async () => {
    const repo = makeRepo(FILES);
    mkdirSync(join(repo.outside, 'elsewhere'));
    symlinkSync(join(repo.outside, 'elsewhere'), join(repo.root, 'pkg'));
    const tree = repo.git('rev-parse', `${repo.commit()}^{tree}`);
    repo.git('reset', '--hard', repo.base);
    const attachments = [{ path: 'pkg/copied', source: join(repo.root, 'keep.txt'), isMounted: false }];
    await openWorkspace(repo, { sandbox, tree, attachments });
    expect(existsSync(join(repo.outside, 'elsewhere/copied'))).toBe(false);
  });

  test('can be salvaged after its owner is gone', async () => {
    const repo = makeRepo(FILES);
    const folder = join(repo.root, '.git/ratchet/left');
    const { workspaces, sh } = await openWorkspace(repo, { sandbox, folder });
    await sh('echo half > src/a.txt');
    const tree = await workspaces.salvage({ tree: repo.git('rev-parse', 'HEAD^{tree}'), folder });
    expect(repo.git('show', `${tree}:src/a.txt`)).toBe('half');
  });
});
