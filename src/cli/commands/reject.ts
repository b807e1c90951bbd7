import { reject } from '../../gate/gate.ts';
import { EXIT, report, type Context } from '../context.ts';

export default async function rejectCommand(
  context: Context,
  { reason }: { readonly reason: string },
  run?: string,
): Promise<number> {
  const result = await reject({ ...context, run, reason });
  report(context, result, () => `Rejected run ${result.run}. The next \`ratchet run\` tells the agent why.`);
  return EXIT.ok;
}
