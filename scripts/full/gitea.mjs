import { condaInstall } from '../install.mjs';

condaInstall('gitea');
