import { aptInstall } from '../install.mjs';

aptInstall([
  'python3-pytest',
  'python3-django',
  'python3-venv',
  'python3-pip',
  'python3-setuptools',
  'python3-wheel',
  'python3-pytest-xdist',
  'python3-pytest-rerunfailures',
  'python3-pytest-subtests',
]);
