import type { RatchetError } from '../../base/errors.ts';
import { clip, likelyMeant } from '../../base/text.ts';
import { planError } from './errors.ts';
import type { ParsedPlan } from './parse.ts';
import { numberOf, type Plan } from './plan.ts';

/** Every plan's name, under each way in which a person may refer to it. */
type Spellings = ReadonlyMap<string, readonly string[]>;

export function spellingsOf(names: readonly string[]): Spellings {
  const spellings = new Map<string, string[]>();
  for (const name of names) {
    const spelt = normalised(name);
    for (const spelling of new Set([spelt, String(numberOf(name) ?? spelt), spelt.replace(/^\d+[-_. ]+/, '')])) {
      spellings.set(spelling, [...(spellings.get(spelling) ?? []), name].slice(0, 5));
    }
  }
  return spellings;
}

function normalised(typed: string): string {
  return typed
    .normalize()
    .toLowerCase()
    .replace(/^.*[/\\]|\.md$/g, '')
    .replace(/^0+(?=\d)/, '');
}

/** The name of the plan that `typed` refers to, or what is wrong with it. `where` is a file and line. */
export function lookUpBlocker(typed: string, where: string, spellings: Spellings): string | RatchetError {
  const found = spellings.get(normalised(typed)) ?? [];
  const name = found.length === 1 ? found[0] : found.find((other) => other === typed);
  if (name !== undefined) return name;
  const waits = `${where} waits for "${clip(typed, 80)}"`;
  if (found.length > 1) {
    return planError('plan-unknown-blocker', `${waits}, which fits ${found.join(' and ')}`, 'write the full name');
  }
  return planError('plan-unknown-blocker', `${waits}, and no plan has that name`, hintFor(typed, spellings));
}

function hintFor(typed: string, spellings: Spellings): string {
  const spelt = normalised(typed.replace(/^#/, ''));
  const words = [...spellings.keys()].filter((spelling) => /\D/.test(spelling));
  const likely = (/\D/.test(spelt) ? likelyMeant(spelt, words) : undefined) ?? String(numberOf(spelt));
  const meant = spellings.get(likely)?.[0];
  if (meant !== undefined) return `did you mean ${meant}?`;
  return 'name a committed plan in plan/ or plan/done/, or remove the entry';
}

/** One circle of unfinished plans that wait for each other, with its first name again at the end. */
export function findCycle(plans: readonly Plan[]): string[] | undefined {
  const unvisited = new Map(plans.filter(({ isDone }) => !isDone).map((plan) => [plan.name, plan.blockedBy]));
  // A stack of our own, since a chain of plans may be longer than the call stack.
  const path = new Map<string, Iterator<string, undefined>>();
  const stack: string[] = [];
  const enter = (name: string): void => {
    const blockers = unvisited.get(name);
    if (!blockers) return;
    unvisited.delete(name);
    path.set(name, blockers.values());
    stack.push(name);
  };
  for (const { name } of plans) {
    enter(name);
    for (let top = stack.at(-1); top !== undefined; top = stack.at(-1)) {
      const next = path.get(top)?.next().value;
      if (next === undefined) path.delete(stack.pop() ?? top);
      else if (path.has(next)) return [...stack.slice(stack.indexOf(next)), next];
      else enter(next);
    }
  }
  return undefined;
}

export function cycleError(cycle: readonly string[], parsed: readonly ParsedPlan[]): RatchetError {
  const first = parsed.find(({ name }) => name === cycle[0]);
  const message = `${first?.file}:${first?.blockers[0]?.line} is part of a cycle: ${clip(cycle.join(' → '), 400)}`;
  return planError('plan-cycle', message, 'remove one of these `blocked_by` entries');
}
