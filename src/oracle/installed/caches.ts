import { join, posix } from 'node:path';
import { CACHE_FOLDER } from '../../base/assets.ts';
import { attachedCaches } from '../../sandbox/environment.ts';
import { packageVariables } from '../../sandbox/toolchains.ts';
import { confined, filesIn, guidesAmong, namesIn, type Finder, type Setting } from './package.ts';

export const findGoModule: Finder = async (setting, path, from) => {
  const manifest = (await nearestFile(setting, from, 'go.mod')) ?? '';
  const required = [...manifest.matchAll(/^(?:require)?[ \t]*(\S+)[ \t]+(v\d\S*)[ \t]*(?:\/\/.*)?$/gm)];
  const [, name, wanted] =
    required
      .filter(
        ([, module = '']) =>
          `${path}/`.startsWith(`${module}/`) || module.replace(/[/.]v\d+$/, '').endsWith(`/${path}`),
      )
      .toSorted((a, b) => (b[1]?.length ?? 0) - (a[1]?.length ?? 0))[0] ?? [];
  if (!name) return undefined;
  const replacements = [...manifest.matchAll(/(?<!\S)(\S+)(?: v\S+)?[ \t]+=>[ \t]+(\S+)(?: (v\S+))?/g)];
  const [, , source, version] = replacements.find(([, module]) => module === name) ?? ['', '', name, wanted];
  const cache = await cacheOf(setting, 'GOMODCACHE');
  const escaped = `${source}@${version}`.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
  const root = cache && (await confined(join(cache, escaped), [cache]));
  if (!root || !version) return undefined;
  const files = await filesIn(root);
  const code = files.filter((file) => /(?<!_test)\.go$/.test(file.path));
  const folder = path.startsWith(`${name}/`) ? path.slice(name.length + 1) : '.';
  const entries = code.filter((file) => posix.dirname(file.path) === folder);
  const packages = [...new Set(code.map((file) => posix.join(name, posix.dirname(file.path))))].slice(0, 20);
  const facts = entries.length === 0 ? [`Its packages: ${packages.join(', ')}`] : [];
  return { ecosystem: 'go', name, version, facts, entries, code, guides: guidesAmong(files) };
};

export const findCrate: Finder = async (setting, path, from) => {
  const [crate = '', ...modules] = path.split('::');
  const home = await cacheOf(setting, 'CARGO_HOME');
  if (!home || !/^[\w-]+$/.test(crate)) return undefined;
  const spelling = crate.replace(/[-_]/g, '[-_]');
  const isWanted = await versionTest(setting, from, spelling);
  const sources = join(home, 'registry/src');
  const found: { folder: string; name: string; version: string }[] = [];
  for (const registry of (await confined(sources, [home])) ? await namesIn(sources) : []) {
    for (const folder of await namesIn(sources, registry)) {
      const [, name, version] = new RegExp(String.raw`^(${spelling})-(\d+\.\d+\.\d.*)$`).exec(folder) ?? [];
      if (name && version && isWanted(version)) found.push({ folder: join(sources, registry, folder), name, version });
    }
  }
  const [newest] = found.toSorted((a, b) => b.version.localeCompare(a.version, 'en', { numeric: true }));
  const root = newest && (await confined(newest.folder, [sources]));
  if (!root) return undefined;
  const files = await filesIn(root);
  const code = files.filter((file) => /^src\/.*\.rs$/.test(file.path));
  const stem = ['src', ...modules].join('/');
  const entries = [`${stem}.rs`, `${stem}/mod.rs`, 'src/lib.rs'].flatMap((own) =>
    code.filter((file) => file.path === own),
  );
  const { name, version } = newest;
  return {
    ecosystem: 'rust',
    name,
    version,
    facts: [],
    entries: entries.slice(0, 1),
    code,
    guides: guidesAmong(files),
  };
};

/** A lockfile may hold several versions of a crate, or be absent; the manifest then tells which series is meant. */
async function versionTest(setting: Setting, from: string, spelling: string): Promise<(version: string) => boolean> {
  const [lock = '', manifest = ''] = await Promise.all(
    ['Cargo.lock', 'Cargo.toml'].map((name) => nearestFile(setting, from, name)),
  );
  const locked = [...lock.matchAll(new RegExp(String.raw`^name = "${spelling}"\s+version = "(.*)"`, 'gm'))].map(
    ([, version]) => version,
  );
  // As `name = "1"`, in an inline table, as `name.version`, or under a heading of its own.
  const entry = String.raw`^ *${spelling}(?:\.version)? *=(?:.*version *=)?|^\[.*dependencies\.${spelling}\](?:\r?\n(?!\[).*)*?\r?\nversion *=`;
  const required = new RegExp(String.raw`(?:${entry}) *["'][=^~ ]*((?:0\.)?\d+)`, 'm').exec(manifest)?.[1];
  const isInSeries = (version: string): boolean => (required ? version.startsWith(`${required}.`) : locked.length > 0);
  return (version) =>
    locked.length === 1
      ? version === locked[0]
      : isInSeries(version) && (locked.length === 0 || locked.includes(version));
}

/** The cache that the checks use: the one that an install has filled, or else the user's. */
async function cacheOf({ project, attachments }: Setting, variable: string): Promise<string | undefined> {
  const filled = attachedCaches(attachments).find(([name]) => name === variable)?.[1];
  const source = attachments.find(({ path }) => path === CACHE_FOLDER)?.source;
  if (!filled || !source) return packageVariables(project.host)[variable];
  return confined(join(source, posix.relative(CACHE_FOLDER, filled)), [source]);
}

async function nearestFile(setting: Setting, folder: string, name: string): Promise<string | undefined> {
  const text = await setting.files.text(posix.join(folder, name));
  return text ?? (folder === posix.dirname(folder) ? undefined : nearestFile(setting, posix.dirname(folder), name));
}
