// Runs inside a sandbox, as an agent: simulated-agent KEY MODULES
import { readFileSync, writeFileSync } from 'node:fs';
import type { Module } from '../bugs.ts';
import { simulatedEdits } from '../simulation.ts';

const [key = '', modules = ''] = process.argv.slice(2);
const textOf = (path: string): string => readFileSync(path, 'utf8');
const attempt = process.env['RATCHET_ATTEMPT'] ?? '';
for (const [path, text] of simulatedEdits(JSON.parse(modules) as Module[], textOf, key, attempt))
  writeFileSync(path, text);
