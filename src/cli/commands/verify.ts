import { buffer } from 'node:stream/consumers';
import { verify, type VerifyOptions } from '../../verify/verify.ts';
import { EXIT_BY_OUTCOME, report, type Context } from '../context.ts';
import { withStatus } from '../render/status-line.ts';
import { renderVerdict } from '../render/verdict.ts';

export default async function verifyCommand(context: Context, flags: VerifyOptions): Promise<number> {
  const diff = flags.diff === '-' ? await buffer(process.stdin) : flags.diff;
  const verdict = await withStatus((status) =>
    verify({ ...flags, ...context, diff, onStage: (stage) => status.show(`verifying · ${stage}`) }),
  );
  report(context, verdict, () => renderVerdict(verdict));
  return EXIT_BY_OUTCOME[verdict.outcome];
}
