// `ratchet flow run flow.yaml` for the crash tests, through the library.
import { runFlow } from '../../src/flows/flows.ts';

const { state } = await runFlow({ file: 'flow.yaml' });
process.exitCode = state === 'complete' ? 0 : 1;
