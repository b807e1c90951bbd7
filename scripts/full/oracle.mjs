// Real packages, before and after a change to their API.
import { aptInstall, npmInstall } from '../install.mjs';

npmInstall('packages-before', { 'js-yaml': '3.14.1', minimatch: '5.1.6', uuid: '3.4.0' });
npmInstall('packages-after', { commander: '12.1.0', 'js-yaml': '4.1.0', minimatch: '9.0.5', uuid: '9.0.1' });
aptInstall(['python3-packaging', 'python3-yaml']);
