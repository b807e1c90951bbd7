import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { remember } from '../../base/memo.ts';
import { isSystemPath } from '../../sandbox/bubblewrap.ts';
import { coveringMounts, programsIn, toolchainPaths } from '../../sandbox/toolchains.ts';
import type { Verifier } from '../../verify/verifier.ts';
import {
  confined,
  filesIn,
  namesIn,
  readText,
  type Finder,
  type InstalledPackage,
  type PackageFile,
  type Setting,
} from './package.ts';

const ASK_TIMEOUT_MS = 20_000;
const PRINT_PATH = `-I -c 'import site, sys; print(*sys.path, site.getusersitepackages(), sep="\\n")'`;

/** `module` is a dotted path, or the name under which it is installed: `yaml` or `PyYAML`. */
export const findPythonPackage: Finder = async (setting, module) => {
  if (!/^\w[\w.-]*$/.test(module)) return undefined;
  const venvs = setting.attachments.map(({ source }) => source).filter((path) => existsSync(join(path, 'pyvenv.cfg')));
  const own = await firstIn((await Promise.all(venvs.map(sitesOf))).flat(), module);
  return own ?? firstIn(await remember(machineSites, setting.verifier, () => askInterpreter(setting)), module);
};

async function sitesOf(venv: string): Promise<string[]> {
  const sites = (await namesIn(venv, 'lib')).map((name) => confined(join(venv, 'lib', name, 'site-packages'), [venv]));
  return (await Promise.all(sites)).filter((site) => site !== undefined);
}

const machineSites = new WeakMap<Verifier, Promise<string[]>>();

/**
 * Shims and virtual environments hide which Python the tests run on, so it is asked, in the sandbox. Its answer counts
 * only for folders that every sandbox can read anyway.
 */
async function askInterpreter({ project, verifier }: Setting): Promise<string[]> {
  const { lab, policy, visible } = verifier;
  const named = policy.checks.map(
    ({ run }) => /(?:poetry run )?(?<![\w./-])[\w./-]*\bpython[\d.]*(?= )/.exec(run)?.[0],
  );
  const command = `${named.find(Boolean) ?? 'python3'} ${PRINT_PATH}`;
  const [workspaces, spec] = await Promise.all([lab.workspaces(), lab.specOf(visible.tree)]);
  const { stdout } = await workspaces.use(spec, (workspace) =>
    workspace.run({ argv: ['sh', '-c', command], programs: programsIn(command), timeoutMs: ASK_TIMEOUT_MS }),
  );
  const toolchains = coveringMounts(toolchainPaths(project.host), project.host.home, project.repo.root);
  const listed = stdout.split('\n', 100).filter((path) => path.startsWith('/') && !path.includes('\0'));
  const sites = await Promise.all(listed.map((path) => confined(path, isSystemPath(path) ? ['/usr'] : toolchains)));
  return sites.filter((site): site is string => /\/(site|dist)-packages$/.test(site ?? ''));
}

async function firstIn(sites: readonly string[], module: string): Promise<InstalledPackage | undefined> {
  for (const site of sites) {
    const found = await findIn(site, module);
    if (found) return found;
  }
  return undefined;
}

const normal = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '_');

async function findIn(root: string, module: string): Promise<InstalledPackage | undefined> {
  const names = await namesIn(root);
  const records = names.filter((name) => /\.(dist|egg)-info$/.test(name));
  const recordNamed = (name: string): string | undefined =>
    records.find((record) => normal(record.split('-')[0] ?? '') === normal(name));
  const isImportable = (top: string): boolean => names.includes(top) || names.includes(`${top}.py`);
  const typed = module.split('.');
  const installedAs = isImportable(typed[0] ?? '') ? undefined : recordNamed(module);
  const parts = installedAs
    ? [...(await topsOf(root, installedAs)), normal(module)].filter(isImportable).slice(0, 1)
    : typed;
  const [top] = parts;
  if (!top || !isImportable(top)) return undefined;

  const files = [...(await filesIn(root, top)), ...(await filesIn(root, `${top}-stubs`)), { root, path: `${top}.py` }];
  const code = files.filter(({ path }) => /\.pyi?$/.test(path));
  const record = installedAs ?? recordNamed(top) ?? (await recordHolding(root, records, top));
  const metadata = record ? [{ root, path: join(record, record.endsWith('dist-info') ? 'METADATA' : 'PKG-INFO') }] : [];
  const headers = metadata[0] ? await readText(metadata[0]) : '';
  return {
    ecosystem: 'python',
    name: /^Name: *(\S+)/m.exec(headers)?.[1] ?? top,
    importedAs: top,
    version:
      /^Version: *(\S+)/m.exec(headers)?.[1] ?? /-(\d[^-]*?)(-py.*)?\.\w+-info$/.exec(record ?? '')?.[1] ?? 'unknown',
    ...nearestModule(parts, code),
    code,
    guides: metadata,
  };
}

/** The files of the module, or of the nearest one around it that exists. */
function nearestModule(
  parts: readonly string[],
  code: readonly PackageFile[],
): Pick<InstalledPackage, 'entries' | 'facts'> {
  const dotted = ({ path }: PackageFile): string => path.replace(/(\/__init__)?\.pyi?$/, '').replaceAll('/', '.');
  const module = parts.join('.');
  const entries = code.filter((file) => dotted(file) === module && existsSync(join(file.root, file.path)));
  if (entries.length === 0 && parts.length > 1) return nearestModule(parts.slice(0, -1), code);
  const inner = code
    .map(dotted)
    .flatMap((name) => (name.startsWith(`${module}.`) ? name.slice(module.length + 1) : []));
  const listed = [...new Set(inner.filter((name) => /^[^_.][^.]*$/.test(name)))].slice(0, 60);
  return { entries, facts: listed.length > 0 ? [`The modules in ${module}: ${listed.join(', ')}`] : [] };
}

/** The names by which a distribution is imported. */
async function topsOf(root: string, record: string): Promise<string[]> {
  const lists = await Promise.all(
    ['top_level.txt', 'RECORD'].map((name) => readText({ root, path: join(record, name) })),
  );
  const tops = new Set(lists.join('\n').match(/^\w+(?=\/|\.py,|$)/gm));
  return [...tops].toSorted((a, b) => Number(a.startsWith('_')) - Number(b.startsWith('_')));
}

async function recordHolding(root: string, records: readonly string[], top: string): Promise<string | undefined> {
  for (const record of records) if ((await topsOf(root, record)).includes(top)) return record;
  return undefined;
}
