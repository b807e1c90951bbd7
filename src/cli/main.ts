#!/usr/bin/env node
import { runCli } from './program.ts';

// V8 lets a heap grow to four times what is in use. Any changed flag slows the loading of Node's own modules, so this waits.
setTimeout(() => process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=50'), 3000).unref();

process.exitCode = await runCli(process.argv);
