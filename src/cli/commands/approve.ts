import { approve } from '../../gate/gate.ts';
import { EXIT, report, type Context } from '../context.ts';
import { withStatus } from '../render/status-line.ts';

export default async function approveCommand(
  context: Context,
  flags: { readonly commit?: string },
  run?: string,
): Promise<number> {
  const result = await withStatus((status) =>
    approve({
      ...context,
      run,
      commit: flags.commit,
      onStage: (stage) => status.show(`the branch has moved · verifying the merge · ${stage}`),
    }),
  );
  const { commit, landed, branch } = result;
  const how = landed === commit ? '' : `, which has moved on and is now at ${landed.slice(0, 12)}`;
  report(context, result, () => `Landed ${commit?.slice(0, 12)} on ${branch}${how}.`);
  return EXIT.ok;
}
