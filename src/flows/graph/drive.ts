import { digest } from '../../base/digest.ts';
import { readySteps } from '../../runtime/order.ts';
import { offer, resume } from '../../search/run.ts';
import { newRunId, readRun } from '../../search/store.ts';
import type { GraphNode } from './load.ts';
import type { Pass } from './pass.ts';
import { pursue, resumeOpen } from './pursue.ts';
import { idsOf, nodesThat } from './state.ts';
import { taskOfWhole, type Standing } from './tasks.ts';

/** Works on one node at a time, from wherever the journal left off, and parks the result at the gate. */
export async function drive(pass: Pass): Promise<void> {
  const { open } = pass.standing().state;
  if (open) await resumeOpen(pass, open);
  for (let node = nextNode(pass.standing()); node; node = nextNode(pass.standing())) {
    pass.live.signal?.throwIfAborted();
    await pursue(pass, node);
  }
  await offerWhole(pass);
  await pass.journal.append({ type: 'ended' });
}

/** The first in the file's order that has all it needs, and has not failed. */
function nextNode({ graph: { nodes }, state }: Standing): GraphNode | undefined {
  const failed = nodesThat('failed', state, nodes);
  return readySteps(nodes, idsOf(nodesThat('fulfilled', state, nodes))).find((node) => !failed.includes(node));
}

async function offerWhole(pass: Pass): Promise<void> {
  const standing = pass.standing();
  const { graph, state } = standing;
  const fulfilled = nodesThat('fulfilled', state, graph.nodes);
  if (fulfilled.length === 0 || state.work.tree === state.base.tree) return;
  const task = taskOfWhole(standing, fulfilled);
  // After any further run the whole is offered again, so that it is the latest, which the gate's commands default to.
  const key = digest([task, state.base, state.work, state.tries.length]);
  const earlier = state.offer?.key === key ? await readRun(pass.project.repo, state.offer.run) : undefined;
  pass.report({ kind: 'whole' });
  if (earlier && earlier.end?.verdict?.outcome !== 'unknown') {
    await resume({ ...pass.live, run: earlier.id });
    return;
  }
  const id = newRunId();
  await pass.journal.append({ type: 'offered', run: id, key });
  await offer({ ...pass.live, id, task, base: state.base.id, from: state.work.id });
}
