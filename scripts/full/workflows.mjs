import { condaInstall } from '../install.mjs';

condaInstall('actionlint');
condaInstall('act');
