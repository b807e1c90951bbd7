import { latest, roundOf } from '../../src/flows/events.ts';
import { drivePass } from '../../src/flows/pass.ts';
import { settleStep } from '../../src/flows/settle.ts';
import { describeFlow } from '../../src/flows/status.ts';
import { holdLease, writeRefs } from '../../src/runtime/lease.ts';
import { journalInFolder, journalInLease } from '../../src/runtime/rolling-journal.ts';
import { FLOW, NOTE, simulatedCommands, workName } from './outside.js';
import { TTL_MS } from './process.js';
import { simulatedDisk, simulatedRefs } from './storage.js';

/** `ratchet flow run`. */
export function runner(process) {
  const execute = simulatedCommands(process);
  return drivePass(FLOW, { ...homeOf(process), execute, signal: new AbortController().signal, report() {} }, false);
}

/** Reads the flow's status and settles what waits, truthfully as of the moment that the answer is given. */
export async function person(process) {
  const { oracle } = process.world;
  const home = homeOf(process);
  const asking = describeFlow(FLOW, await home.journal.read(), undefined).steps.find(({ settle }) => settle);
  if (!asking) return;
  const step = FLOW.steps.find(({ id }) => id === asking.id);
  await settleStep(FLOW, home, {
    step: step.id,
    note: NOTE,
    get answer() {
      const { pass, journal } = process;
      if (step.action.kind === 'human') return oracle.signedOff.add(pass) && 'yes';
      const end = latest(journal.records, 'window', step.source)?.to;
      return oracle.landings.has(workName(pass, step.id, end, roundOf(journal.records, step))) ? 'present' : 'absent';
    },
  });
}

/** Claims an item and pushes to its branch, as a queue's worker does. */
export function pusher(process) {
  const { oracle, scheduler } = process.world;
  return holdLease(siteOf(process, 'item'), TTL_MS, async (lease) => {
    oracle.owns(process, lease);
    for (const number of [1, 2, 3]) {
      await process.wait(scheduler.below(TTL_MS / 2));
      await writeRefs(lease, [{ ref: 'branch', to: `${lease.epoch}.${number}` }]);
    }
  });
}

function siteOf(process, name) {
  const livenessOf = (id) => {
    const owner = process.world.processes[Number(id) - 1];
    if (owner.machine !== process.machine) return 'elsewhere';
    return owner.isDead ? 'dead' : 'alive';
  };
  const self = { id: String(process.pid), pid: process.pid, host: 'simulated' };
  return { name, ref: `leases/${name}`, refs: simulatedRefs(process), clock: process.clock, self, livenessOf };
}

/** The production journals, with the oracle looking on. */
function homeOf(process) {
  const { oracle } = process.world;
  const site = siteOf(process, 'flow');
  const stored = site.refs.isRemote ? journalInLease(site) : journalInFolder('/flow', simulatedDisk(process));
  const roll = async (lease, keep) => {
    oracle.owns(process, lease);
    const journal = await stored.roll(lease, (records) => {
      oracle.inherited(lease.epoch, records);
      return keep(records);
    });
    Object.assign(process, { journal, pass: latest(journal.records, 'pass', 'flow')?.id });
    const append = async (event) => {
      oracle.recording(process, event);
      await journal.append(event);
      oracle.recorded(process, event);
    };
    return { ...journal, append };
  };
  return { site, journal: { ...stored, roll } };
}
