import { aptInstall, hasProgram } from '../install.mjs';

if (!hasProgram('chromium')) aptInstall(['chromium', 'fonts-dejavu-core']);
