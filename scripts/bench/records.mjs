// Records that would take hours to earn, made from one real run by the product's own writers.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { SOURCE, env, execute, git, scratch } from './measure.mjs';
import { fastImport, imported, planName, range } from './projects.mjs';

/** A module that the package does not export. */
async function inner(path) {
  const outfile = join(scratch, `${basename(path, '.ts')}.mjs`);
  await build({ entryPoints: [join(SOURCE, 'src', path)], outfile, bundle: true, platform: 'node', format: 'esm' });
  return import(pathToFileURL(outfile).href);
}

const folderOf = (root, run) => join(root, '.git/ratchet/runs', run);

/** Repeats a run's first attempt, each copy a child of the one before. */
export async function repeatAttempt(root, run, attempts) {
  const { decodeJournal, encodeLine } = await inner('runtime/journal-format.ts');
  const file = join(folderOf(root, run), 'journal.jsonl');
  const { records, epoch } = decodeJournal(readFileSync(file, 'utf8'), file);
  const [started, rooted, turn, edited, graded] = ['started', 'rooted', 'turn', 'edited', 'graded'].map(
    (type) => records.find(({ event }) => event.type === type).event,
  );
  const events = range(attempts).flatMap((parent) => {
    const place = { number: parent + 1, parent, round: parent + 1 };
    return [
      { ...turn, ...place },
      { ...edited, edit: { ...edited.edit, ...place } },
      { ...graded, number: parent + 1 },
    ];
  });
  const lines = [started, rooted, ...events].map((event, after) =>
    encodeLine({ epoch, after, at: records[0].at, event }),
  );
  writeFileSync(file, lines.join(''));
}

/** Copies a run, with its refs and its lease, to each of these ids. */
export function copyRun(root, run, ids) {
  for (const id of ids) cpSync(folderOf(root, run), folderOf(root, id), { recursive: true });
  copyRefs(root, run, ids);
}

export function copyRefs(root, run, ids) {
  const prefixes = [`refs/ratchet/runs/${run}`, `refs/ratchet/leases/run-${run}`];
  const updates = git(root, 'for-each-ref', '--format=update %(refname) %(objectname)', ...prefixes);
  execute(root, ['git', 'update-ref', '--stdin'], 0, { input: ids.map((id) => updates.replaceAll(run, id)).join('') });
}

/** Adds this many seals to a run's receipts. */
export async function addReceipts(root, run, count) {
  const [{ appendReceipts }, { signingKey }] = [await inner('receipts/chain.ts'), await inner('receipts/keys.ts')];
  const key = await signingKey({ env, stateDir: join(env.XDG_STATE_HOME, 'ratchet') });
  await appendReceipts(
    { file: join(folderOf(root, run), 'receipts.jsonl'), run, key, lease: { assertHeld: () => undefined } },
    range(count).map(() => ({ kind: 'seal', commit: null })),
  );
}

/** Gives each of these items of the local board the past of item 1, whose pull request is the newest. */
export function copyItem(root, pullId, ids) {
  const BOARD = 'refs/ratchet/board';
  const pathOf = (table, id) => `${table}/${Math.floor(id / 100)}/${id}.json`;
  const leaseOf = (id) => `refs/ratchet/leases/queue/items/${planName(id - 1)}`;
  const paths = [pathOf('pulls', pullId), ...[1, ...ids].map((id) => pathOf('items', id))];
  const [pull, ...items] = git(root, 'show', ...paths.map((path) => `${BOARD}:${path}`)).split(/(?<=^\}\n)/m);
  const [{ state, labels, closedMs }, ...others] = items.map((text) => JSON.parse(text).item);
  const lease = git(root, 'log', '-1', '--format=%B', leaseOf(1));
  const as = (id, text) =>
    text
      .replaceAll(planName(0), planName(id - 1))
      .replace('Closes #1', `Closes #${id}`)
      .replace(new RegExp(`(?<=(id|pull)\\\\?": ?)${pullId}`), pullId + id);
  const files = others.flatMap((item) => [
    [pathOf('items', item.id), JSON.stringify({ item: { ...item, state, labels, closedMs }, comments: [] })],
    [pathOf('pulls', pullId + item.id), as(item.id, pull)],
  ]);
  fastImport(root, [
    imported(BOARD, { from: `${BOARD}^0`, files }),
    ...ids.map((id) => imported(leaseOf(id), { message: as(id, lease) })),
  ]);
}
