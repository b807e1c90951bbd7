import type { Budget } from '../../project/policy.ts';
import { spentLimit } from '../../search/stop.ts';
import type { GraphNode } from './load.ts';
import type { Pass } from './pass.ts';
import { currentTries, totalOf, type Tried } from './state.ts';

/** What a node may still spend. Its linear attempts and its search share one budget. Undefined where that is spent. */
export function budgetLeft(
  pass: Pass,
  node: GraphNode,
  more: readonly Pick<Tried, 'attempts' | 'spend'>[] = [],
): Budget | undefined {
  const { state, policy } = pass.standing();
  const budget = { ...policy.budget, ...node.task.budget };
  const { attempts, spend } = totalOf([...currentTries(state, node), ...more]);
  const attemptsLeft = (pass.options.maxAttempts ?? budget.attempts) - attempts;
  if (attemptsLeft <= 0 || spentLimit(budget, spend)) return undefined;
  const rounded = (amount: number): number => Math.ceil(amount * 100) / 100;
  return {
    attempts: attemptsLeft,
    minutes: rounded(budget.minutes - spend.ms / 60_000),
    usd: rounded(budget.usd - (spend.usd ?? 0)),
    tokens: budget.tokens && budget.tokens - (spend.tokens ?? 0),
  };
}
