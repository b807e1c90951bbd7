import { posix } from 'node:path';
import type { TreeFiles } from '../tree-files.ts';
import { whereInstalled, type Detected, type Stack } from './stack.ts';

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini', 'requirements.txt'];
const PACKAGING_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg'];
const UV_SYNC = 'uv sync --frozen';
const BESIDE_PRODUCT = /(^|\/)(tests?|testing|examples?|docs?|fixtures|templates?|vendor)(\/|$)/;

/**
 * The folders that an editable install would put on Python's path. Without them, tests import nothing, or a released
 * copy of the project that happens to be installed.
 */
export function pythonImportFolders(files: TreeFiles): string[] {
  const isPackaged = (folder: string): boolean => PACKAGING_FILES.some((name) => files.has(posix.join(folder, name)));
  const folders = [...files.entries.keys()].flatMap((path) => {
    if (!path.endsWith('/__init__.py') || BESIDE_PRODUCT.test(path)) return [];
    const folder = posix.dirname(posix.dirname(path));
    if (folder === '.') return isPackaged(folder) ? folder : [];
    const isLayout = posix.basename(folder) === 'src' && !files.has(`${folder}/__init__.py`);
    return isLayout && isPackaged(posix.dirname(folder)) ? folder : [];
  });
  return [...new Set(folders)];
}

export const pythonStack: Stack = {
  installed: ['.venv', 'venv', '*.egg-info', '_version.py', '*.cpython-*.so', '*.abi3.so'],
  litter: ['.venv', '__pycache__', '*.pyc', '*.egg-info', '.pytest_cache', '.mypy_cache', '.ruff_cache', '.coverage'],
  manifests:
    /^(pyproject\.toml|setup\.(py|cfg)|(.*[-_])?(requirements|constraints).*\.(txt|in)|(uv|poetry|pdm)\.lock|Pipfile(\.lock)?)$/,
  registries: ['pypi.org', '*.pythonhosted.org'],

  async detect(files): Promise<Detected | undefined> {
    const tests = [...files.entries.keys()].filter((path) => TEST_FILE.test(path));
    const declared = PROJECT_FILES.some((file) => files.has(file));
    // A stray Python test in another stack's project does not make it a Python project.
    if (!declared && (tests.length === 0 || files.has('package.json'))) return undefined;

    const pyproject = (await files.text('pyproject.toml')) ?? '';
    const python = files.has('poetry.lock') ? 'poetry run python' : 'python3';
    const checks: Record<string, string> = {};
    if (tests.length > 0 || !files.has('package.json')) checks['test'] = `${python} -m pytest`;
    if (/^\[tool\.mypy\]/m.test(pyproject) || files.has('mypy.ini')) checks['types'] = `${python} -m mypy .`;
    if (/^\[tool\.ruff[.\]]/m.test(pyproject) || files.has('ruff.toml') || files.has('.ruff.toml')) {
      checks['lint'] = `${files.has('poetry.lock') ? 'poetry run ' : ''}ruff check .`;
    }
    return {
      name: 'python',
      checks,
      install: files.has('uv.lock') ? whereInstalled('uv', [UV_SYNC]) : undefined,
      installName: UV_SYNC,
      installsTo: ['.venv', 'venv'],
    };
  },
};
