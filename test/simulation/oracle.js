import { decodeJournal } from '../../src/runtime/journal-format.ts';
import { FLOW, NOTE, workName } from './outside.js';

const stepNamed = (id) => FLOW.steps.find((step) => step.id === id);

/** Knows what really happened, and notes each breach of a guarantee. */
export class Oracle {
  breaches = [];
  landings = new Set();
  verified = new Set();
  signedOff = new Set();
  /** The highest epoch whose owner has begun its work, by lease. */
  #working = new Map();
  #epochs = new Set();
  #keys = new Map();
  #reached = new Set();
  #acknowledged = [];
  #inherited = new Map();

  constructor(world) {
    this.world = world;
  }

  require(holds, guarantee, breach) {
    if (holds) return;
    this.breaches.push(`${guarantee}: ${breach}`);
    this.world.scheduler.note(`BREACH of ${guarantee}: ${breach}`);
  }

  owns(process, { site, epoch }) {
    process.note(`owns ${site.name} with epoch ${epoch}`);
    process.epoch = epoch;
    this.require(!this.#epochs.has(`${site.name} ${epoch}`), 'one owner', `epoch ${epoch} was given out twice`);
    this.#epochs.add(`${site.name} ${epoch}`);
    this.#working.set(site.name, Math.max(epoch, this.#working.get(site.name) ?? 0));
  }

  /** A commit on the work branch is named for its author's epoch. */
  refWritten(ref, commit) {
    if (ref !== 'branch') return;
    const isLate = Number.parseInt(commit, 10) < this.#working.get('item');
    this.require(!isLate, 'one owner', `commit ${commit} landed after a later owner began`);
  }

  appended(process, before, after) {
    let was, is;
    try {
      [was, is] = [before, after].map((text) => decodeJournal(text ?? '', 'journal'));
    } catch (error) {
      return this.require(before === undefined, 'state', error.message);
    }
    const counts = is.records.length > was.records.length;
    this.require(!counts || process.epoch >= was.epoch, 'one owner', 'a displaced owner’s record counts');
  }

  inherited(epoch, records) {
    this.#inherited.set(epoch, new Set(records.map(({ event }) => JSON.stringify(event))));
  }

  started(process, work, variables) {
    const { needs, action, id } = stepNamed(variables.RATCHET_STEP);
    process.note(`starts ${id}`);
    for (const need of needs)
      this.require(this.#isDone(process, need), 'order', `${id} started before ${need} was done`);
    if (id === 'publish') this.require(variables.RATCHET_FROM_SIGN_OFF === NOTE, 'order', 'an output was lost');
    const key = variables.RATCHET_KEY;
    this.require((this.#keys.get(work) ?? key) === key, 'effects', `the key of ${id} changed on a retry`);
    this.require((this.#keys.get(key) ?? work) === work, 'effects', `${id} has the key of other work`);
    this.#keys.set(work, key).set(key, work);
    const last = this.#acknowledged.findLast(({ epoch }) => epoch === process.epoch)?.event;
    this.require(!action.observe || last?.state === 'intended', 'effects', `${id} began with no durable intent`);
  }

  landed(process, work, { RATCHET_STEP: id }) {
    process.note(`lands ${id}`);
    this.require(!stepNamed(id).action.observe || !this.landings.has(work), 'effects', `${id} landed twice`);
    this.landings.add(work);
  }

  /** Judges what an owner is about to record. */
  recording(process, event) {
    if (event.type === 'step' && event.state.status === 'done') {
      const [id] = event.key.split('#');
      this.require(this.#isDone(process, id), 'completion', `${id} is done with no post-condition seen`);
    } else if (event.type === 'cursor') {
      const readers = FLOW.steps.filter(({ source }) => source === event.key);
      const isVerified = readers.every(({ id }) => this.verified.has(workName(process.pass, id, event.position, 1)));
      this.require(isVerified, 'position', `the cursor of ${event.key} passed unverified work`);
      this.#reached.add(`${event.key} ${event.position}`);
    } else if (event.type === 'window') {
      const isContiguous = event.from === '' || this.#reached.has(`${event.key} ${event.from}`);
      this.require(isContiguous, 'position', `a window on ${event.key} skips items`);
    } else if (event.type === 'completed') {
      this.require(
        FLOW.steps.every(({ id }) => this.#isDone(process, id)),
        'order',
        'an incomplete pass completed',
      );
    }
  }

  recorded(process, event) {
    process.note(`records ${event.type} ${event.key} ${event.state?.status ?? event.state ?? ''}`);
    this.#acknowledged.push({ epoch: process.epoch, event });
  }

  /** Whatever an owner was told is recorded, the next owner must have found. */
  finish() {
    const epochs = [...this.#inherited.keys()].toSorted((a, b) => a - b);
    for (const { epoch, event } of this.#acknowledged) {
      const found = this.#inherited.get(epochs.find((later) => later > epoch));
      this.require(found?.has(JSON.stringify(event)) ?? true, 'state', `a ${event.type} record was lost`);
    }
  }

  #isDone({ pass, journal }, id) {
    const { source, loop, action } = stepNamed(id);
    if (action.kind === 'human') return this.signedOff.has(pass);
    const window = journal.records.findLast(({ event }) => event.type === 'window' && event.key === source)?.event;
    return (window && window.from === window.to) || this.verified.has(workName(pass, id, window?.to, loop ? 2 : 1));
  }
}
