import { aptInstall, hasProgram } from '../install.mjs';

if (!hasProgram('tmux')) aptInstall(['tmux']);
