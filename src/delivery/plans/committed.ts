import type { TreeFiles } from '../../project/tree-files.ts';
import { planNameOf, type Plan } from './plan.ts';

/** Every committed plan in the order of their numbers, drafts and finished ones included. */
export function readPlans(tree: TreeFiles): Promise<Plan[]> {
  const files = [...tree.entries.keys()].filter((path) => planNameOf(path) !== undefined);
  return tree.parsed(files, async () => {
    const [texts, { plansFrom }] = await Promise.all([tree.texts(files), import('./read.ts')]);
    return plansFrom(new Map(files.map((file, index) => [file, texts[index]])));
  });
}
