import { existsSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Host } from '../base/host.ts';
import { remember } from '../base/memo.ts';
import type { Attachment } from './fork.ts';
import { programPaths } from './toolchains.ts';
import { walk } from './walk.ts';

const known = new WeakMap<Attachment, string[]>();

/** What installed dependencies need from outside the checkout: linked packages, a parent's packages, an interpreter. */
export function linkedPaths(attachments: readonly Attachment[], checkout: string, host: Host): string[] {
  const inherited: string[] = [];
  for (let folder = checkout; folder !== '/'; folder = dirname(folder))
    inherited.push(join(dirname(folder), 'node_modules'));
  // Links that `setup` made could have been aimed by a candidate, so only the user's own are followed.
  const trusted = attachments.filter(({ isUsers }) => isUsers);
  return [
    ...inherited,
    ...trusted.flatMap((attachment) => remember(known, attachment, () => linksOf(attachment, host))),
  ];
}

function linksOf({ path, source }: Attachment, host: Host): string[] {
  if (existsSync(join(source, 'pyvenv.cfg'))) return [source, ...programPaths(join(source, 'bin/python'), host)];
  if (basename(path) !== 'node_modules') return [];
  const found = [...walk(source, ({ path: name }) => /^(@[^/]+|\.bin)$/.test(name))];
  const links = found.filter(({ entry }) => entry.isSymbolicLink()).map((link) => join(source, link.path));
  return links
    .filter((link) => existsSync(link))
    .flatMap((link) => [resolve(dirname(link), readlinkSync(link)), realpathSync(link)])
    .flatMap((target) => /^.*?\/node_modules(?=\/)/.exec(target)?.[0] ?? packageContents(target));
}

/** A linked package is someone's working folder, whose dot files (.env, .git, .npmrc) hold secrets and no code. */
function packageContents(target: string): string[] {
  if (!statSync(target).isDirectory()) return [target];
  return readdirSync(target)
    .filter((name) => !name.startsWith('.'))
    .map((name) => join(target, name));
}
