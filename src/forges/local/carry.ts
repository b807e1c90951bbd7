import { listRefs } from '../../git/ref-lists.ts';
import { localRefs } from '../../git/refs.ts';
import { remoteRefs } from '../../git/remote-refs.ts';
import { listBranches } from '../../git/remotes.ts';
import { unwritten } from '../../runtime/errors.ts';
import type { Forge } from '../ports.ts';
import { BOARD_REF } from './records.ts';

/** Pull requests' branches, the items' histories, unfinished work and evidence. */
const WITH_THE_BOARD = [
  'refs/heads/ratchet',
  'refs/ratchet/leases/queue',
  'refs/ratchet/work',
  'refs/ratchet/evidence',
];

/** Takes a board that was begun with no remote to the one that has since been added, unless that has its own. */
export async function carryBoard({ repo, remote, board, host }: Forge): Promise<void> {
  if (!remote || board.kind !== 'local' || host.kind !== 'local') return;
  const [here, there] = [localRefs(repo), remoteRefs(repo, remote)];
  if (!(await here.read(BOARD_REF)) || (await there.read(BOARD_REF))) return;
  // The first branch that some hosts get becomes their default one.
  if ((await listBranches(repo, remote)).size === 0) return;
  // The board goes last, so that a move which is cut short is taken up again.
  for (const ref of [...(await listRefs(repo, WITH_THE_BOARD)), BOARD_REF]) {
    const to = await here.read(ref);
    const reply = to === undefined ? undefined : await there.swap([{ ref, from: null, to }]);
    if (reply?.status === 'unsure' && !(await there.read(ref)))
      throw unwritten(ref, reply.reason, 'check that you may push this ref, then run the command again');
  }
}
