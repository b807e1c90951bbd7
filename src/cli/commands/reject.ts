import { itemNamed, rejectItem } from '../../delivery/review.ts';
import { reject } from '../../gate/gate.ts';
import { EXIT, report, type Context } from '../context.ts';

export default async function rejectCommand(
  context: Context,
  { reason }: { readonly reason: string },
  name?: string,
): Promise<number> {
  const item = await itemNamed(context, name);
  if (item) {
    const result = await rejectItem({ ...context, ...item, reason });
    report(context, result, () =>
      result.isShipped
        ? `Rejected #${result.item}. \`ratchet work\` reverts it.`
        : `Asked for changes to #${result.item}. \`ratchet work\` takes that first.`,
    );
    return EXIT.ok;
  }
  const result = await reject({ ...context, run: name, reason });
  report(context, result, () => `Rejected run ${result.run}. The next \`ratchet run\` tells the agent why.`);
  return EXIT.ok;
}
