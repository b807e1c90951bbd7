import type { Rule } from '../rule.ts';
import { hardExit } from './hard-exit.ts';

export const RULES: readonly Rule[] = [hardExit];
