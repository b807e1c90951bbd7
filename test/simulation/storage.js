import { basename, dirname } from 'node:path';
import { TTL_MS } from './process.js';

const UNSURE = { status: 'unsure', reason: 'no reply, or refused' };

/** A repository's refs as one process sees them: local, or across a network that loses and delays messages. */
export function simulatedRefs(process) {
  const { world } = process;
  const { scheduler, refs, commits, setting } = world;
  const isRemote = setting !== 'local';
  let lostLastRequest = false;

  const apply = (updates) => {
    // As in git, a push leaves out a ref that is already where it should go, and its expectation too.
    const changes = updates.filter(({ ref, to }) => !isRemote || refs.get(ref) !== to);
    if (changes.some(({ ref, from }) => from !== undefined && (refs.get(ref) ?? null) !== from)) return UNSURE;
    for (const { ref, to } of changes) {
      world.oracle.refWritten(ref, to);
      refs.set(ref, to);
    }
    return { status: 'done' };
  };

  const deliver = (updates) => {
    if (!isRemote || lostLastRequest || !world.strikes('network')) {
      lostLastRequest = false;
      return apply(updates);
    }
    const fate = scheduler.pick(['loses a request', 'loses a reply', 'gives up on a push that lands later']);
    process.note(fate);
    process.disturbed = true;
    lostLastRequest = true;
    if (fate === 'loses a reply') apply(updates);
    else if (fate !== 'loses a request') scheduler.after(scheduler.below(TTL_MS), () => apply(updates));
    return UNSURE;
  };

  return {
    isRemote,
    read: (ref) => process.operate('reading a ref', () => refs.get(ref)),
    readMessage: (_ref, commit) => process.operate('a fetch', () => ({ commit, message: commits[commit] })),
    writeMessage: (message) => process.operate('a commit', () => String(commits.push(message) - 1)),
    swap: (updates) =>
      process.operate('a swap', () =>
        updates.length > 1 && setting === 'not-atomic' ? { status: 'not-atomic' } : deliver(updates),
      ),
  };
}

/** A disk on which a crash can tear the write that is under way. */
export function simulatedDisk(process) {
  const { world } = process;
  const { files, scheduler } = world;
  return {
    read: (file) => process.operate('reading a file', () => files.get(file)),
    list: (folder) =>
      process.operate('a listing', () =>
        [...files.keys()].filter((f) => dirname(f) === folder).map((f) => basename(f)),
      ),
    remove: (file) => process.operate('a removal', () => void files.delete(file)),
    create: (file, text) => process.operate('a new file', () => !files.has(file) && Boolean(files.set(file, text))),
    append: (file, text) =>
      process.operate('an append', () => {
        const tears = world.strikes('tear');
        if (tears) {
          process.note('crashes in the middle of an append');
          process.die();
        }
        const before = files.get(file);
        files.set(file, before + (tears ? text.slice(0, scheduler.below(text.length)) : text));
        world.oracle.appended(process, before, files.get(file));
      }),
  };
}
