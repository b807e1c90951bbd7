// An owner for the lease tests: CHECKOUT TTL_MS COMMIT. It claims the item, and pushes when its input ends.
import { text } from 'node:stream/consumers';
import { openRepository } from '../../src/git/repository.ts';
import { withLease, writeRefs } from '../../src/runtime/lease.ts';

const [checkout, ttlMs, commit] = process.argv.slice(2);

async function own(lease) {
  console.log(`owns ${lease.epoch}`);
  await text(process.stdin);
  await writeRefs(lease, [{ ref: 'refs/heads/work', to: commit }]);
  console.log('pushed');
}

openRepository(checkout, process.env)
  .then((repo) => withLease(repo, 'item', own, { remote: 'origin', ttlMs: Number(ttlMs) }))
  .catch((error) => console.log(error.code, error.message));
