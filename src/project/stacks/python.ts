import { posix } from 'node:path';
import { shellWord } from '../../base/text.ts';
import type { TreeFiles } from '../tree-files.ts';
import { whereInstalled, type Detected, type Stack } from './stack.ts';

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$|^tests?\.py$/;
const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini', 'requirements.txt'];
const OTHER_STACKS = ['package.json', 'go.mod', 'Cargo.toml', 'pom.xml', 'build.gradle', 'build.gradle.kts'];
const UV_SYNC = 'uv sync --frozen';
const NAMES_PYTEST = /^([^/]*|requirements\/.*)\.(toml|cfg|ini|txt|in|lock)$|^(setup\.py|Pipfile)$/;
const MAX_READ_TESTS = 20;

export const pythonStack: Stack = {
  installed: ['.venv', 'venv', '*.egg-info', '_version.py', '*.cpython-*.so', '*.abi3.so'],
  litter: ['.venv', '__pycache__', '*.pyc', '*.egg-info', '.pytest_cache', '.mypy_cache', '.ruff_cache', '.coverage'],
  manifests:
    /^(pyproject\.toml|setup\.(py|cfg)|(.*[-_])?(requirements|constraints).*\.(txt|in)|(uv|poetry|pdm)\.lock|Pipfile(\.lock)?)$/,
  registries: ['pypi.org', '*.pythonhosted.org'],

  async detect(files): Promise<Detected | undefined> {
    const tests = [...files.entries.keys()].filter((path) => TEST_FILE.test(path));
    const isDjango = await usesDjango(files);
    const declared = isDjango || PROJECT_FILES.some((file) => files.has(file));
    // In another stack's project, neither a stray test nor the settings of a tool make a Python suite.
    const isGuest = OTHER_STACKS.some((file) => files.has(file));
    if (!declared && (tests.length === 0 || isGuest)) return undefined;

    const pyproject = (await files.text('pyproject.toml')) ?? '';
    const python = files.has('poetry.lock') ? 'poetry run python' : 'python3';
    const checks: Record<string, string> = {};
    if (tests.length > 0 || isDjango || !isGuest) checks['test'] = await testCommand(files, tests, python);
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

async function usesDjango(files: TreeFiles): Promise<boolean> {
  return files.has('manage.py') && /django/i.test((await files.text('manage.py')) ?? '');
}

/** pytest, unless nothing in the project speaks of it and its tests are written for Django or unittest. */
async function testCommand(files: TreeFiles, tests: readonly string[], python: string): Promise<string> {
  const pytest = `${python} -m pytest`;
  const paths = [...files.entries.keys()];
  if (paths.some((path) => /(^|\/)(conftest\.py|\.?pytest\.(ini|toml))$/.test(path))) return pytest;
  const texts = await files.texts([
    ...tests.slice(0, MAX_READ_TESTS),
    ...paths.filter((path) => NAMES_PYTEST.test(path)),
  ]);
  if (texts.some((text) => /pytest|^(async )?def test/m.test(text ?? ''))) return pytest;
  if (await usesDjango(files)) return `${python} manage.py test`;
  const discover = texts.some((text) => text?.includes('unittest')) ? discovery(files, tests) : undefined;
  if (discover === undefined) return pytest;
  // pytest runs these tests too, and so any that are added in its own style.
  const isForPytest = !files.has('test.py') && !files.has('tests.py');
  const own = `${python} -m ${discover}`;
  return isForPytest ? `if ${python} -c 'import pytest' 2>/dev/null; then ${pytest}; else ${own}; fi` : own;
}

/** The way to start unittest that finds all these files, if there is one. It only looks into packages. */
function discovery(files: TreeFiles, tests: readonly string[]): string | undefined {
  const isFound = (path: string, start: string): boolean => {
    const folder = posix.dirname(path);
    return folder === start || (folder !== '.' && files.has(`${folder}/__init__.py`) && isFound(folder, start));
  };
  const start = ['.', ...tests.slice(0, 1).flatMap((path) => [path.split('/')[0] ?? '', posix.dirname(path)])].find(
    (folder) => tests.every((path) => posix.basename(path).startsWith('test') && isFound(path, folder)),
  );
  return start && (start === '.' ? 'unittest' : `unittest discover -s ${shellWord(start)}`);
}
