import { aptInstall, hasProgram } from '../install.mjs';

if (!hasProgram('cargo')) aptInstall(['cargo']);
if (!hasProgram('cc')) aptInstall(['gcc', 'libc6-dev']);
