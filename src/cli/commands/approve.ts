import { approveItem, itemNamed } from '../../delivery/review.ts';
import { approve } from '../../gate/gate.ts';
import type { SandboxChoice } from '../../sandbox/confinement.ts';
import type { StageName } from '../../verify/verdict.ts';
import { EXIT, report, type Context } from '../context.ts';
import { withStatus } from '../render/status-line.ts';

export default async function approveCommand(
  context: Context,
  flags: { readonly commit?: string; readonly sandbox?: SandboxChoice },
  name?: string,
): Promise<number> {
  const item = await itemNamed(context, name);
  const result = await withStatus((status) => {
    const onStage = (stage: StageName): void => status.show(`the branch has moved · verifying the merge · ${stage}`);
    const options = { ...context, commit: flags.commit, onStage };
    return item ? approveItem({ ...options, ...item, sandbox: flags.sandbox }) : approve({ ...options, run: name });
  });
  const { commit, landed, branch } = result;
  const how = landed === commit ? '' : `, which has moved on and is now at ${landed.slice(0, 12)}`;
  const isShipped = 'isShipped' in result && result.isShipped;
  report(context, result, () =>
    isShipped ? 'Accepted. `ratchet work` closes the item.' : `Landed ${commit?.slice(0, 12)} on ${branch}${how}.`,
  );
  return EXIT.ok;
}
