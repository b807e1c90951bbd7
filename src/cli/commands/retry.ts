import { plainText } from '../../base/text.ts';
import { retryItem } from '../../delivery/review.ts';
import { EXIT, report, type Context } from '../context.ts';

export default async function retryCommand(
  context: Context,
  _flags: unknown,
  item: string,
  answer?: string,
): Promise<number> {
  const result = await retryItem({ ...context, item, answer });
  report(context, result, () => `#${result.item} ${plainText(result.slug)} is back in the queue.`);
  return EXIT.ok;
}
