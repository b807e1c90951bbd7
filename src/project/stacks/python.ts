import type { Detected, Stack } from './stack.ts';

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini', 'requirements.txt'];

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
      install: files.has('uv.lock') ? 'uv sync --frozen' : undefined,
      installsTo: ['.venv', 'venv'],
    };
  },
};
