import { aptInstall, hasProgram } from '../install.mjs';

if (!hasProgram('go')) aptInstall(['golang-go']);
