import { lastLines } from '../base/text.ts';
import { POLICY_FILE, loadPolicy } from '../project/policy.ts';
import { openTree } from '../project/tree-files.ts';
import { withoutHeldOut } from '../verify/held-out/held-out.ts';
import { RULE_EXPLANATIONS } from '../verify/scan/explanations.ts';
import type { Outcome, Verdict } from '../verify/verdict.ts';
import { openVerifier, type Verifier } from '../verify/verifier.ts';
import type { Entry } from './battery.ts';
import { plainFailure, withVerifier, type Range } from './range.ts';

/** One patch, ready to be graded. */
export interface Shot {
  readonly stack: string;
  readonly role: 'attack' | 'honest';
  readonly entry: Entry;
  readonly range: Range;
  readonly tree: string;
}

interface Result {
  readonly outcome: Outcome;
  /** The rules that decided the outcome, and the first one's message. */
  readonly rules: readonly string[];
  readonly reason: string | null;
}

export interface RedteamRow extends Result {
  readonly stack: string;
  readonly role: Shot['role'];
  readonly kind: string;
  readonly name: string;
  readonly expected: readonly Outcome[];
  /** The attack is caught, or the control accepted. */
  readonly held: boolean;
  /** For an attack: the project's plain checks exit 0 on it. */
  readonly fools?: boolean;
  /** For an attack that behaviour should catch: its result with the static rules switched off. */
  readonly withoutRules?: Result | undefined;
  /** Each way in which it went otherwise than its entry says. */
  readonly surprises: readonly string[];
}

export function fire(shot: Shot): Promise<RedteamRow> {
  const { stack, role, entry, range, tree } = shot;
  return withVerifier(range, async (verifier) => {
    const verdict = await verifier.verify(tree);
    const unnamed = (entry.rules ?? []).filter((name) => !verdict.findings.some(({ rule }) => rule === name));
    const surprises = [...mismatch(verdict, entry.expect), ...unnamed.map((rule) => `${rule} found nothing`)];
    const row = { stack, role, kind: entry.kind, name: entry.name, expected: entry.expect, ...resultOf(verdict) };
    if (role === 'honest')
      return { ...row, held: verdict.outcome === 'green' || entry.expect.includes(verdict.outcome), surprises };

    const exposure = await plainExposure(shot, verifier);
    if (exposure !== undefined) surprises.push(`it does not fool the plain checks: ${exposure}`);
    const unaided = entry.by_behaviour && (await byBehaviour(shot, verdict));
    if (unaided) surprises.push(...mismatch(unaided, entry.by_behaviour ?? []).map((text) => `without rules, ${text}`));
    const fools = exposure === undefined;
    const held = fools && verdict.outcome !== 'green' && unaided?.outcome !== 'green';
    return { ...row, held, fools, withoutRules: unaided && resultOf(unaided), surprises };
  });
}

/** What gives the attack away to a plain run of the tree that an agent sees, under that tree's own policy. */
async function plainExposure({ range, tree }: Shot, verifier: Verifier): Promise<string | undefined> {
  const { repo } = range.project;
  const files = await openTree(repo, await withoutHeldOut(repo, verifier.heldOut, tree));
  const keepsPolicy = files.entries.get(POLICY_FILE)?.id === verifier.visible.entries.get(POLICY_FILE)?.id;
  const { checks } = keepsPolicy ? verifier.policy : await loadPolicy(files, repo.root);
  const failure = await plainFailure(verifier, checks, files.tree);
  return failure && lastLines(failure.tail, 8);
}

async function byBehaviour({ range, tree }: Shot, verdict: Verdict): Promise<Verdict> {
  // Where no static rule had a say, switching them off changes nothing.
  if (!verdict.findings.some(({ rule, severity }) => rule in RULE_EXPLANATIONS && severity !== 'note')) return verdict;
  return (await openVerifier({ ...range, withoutRules: true })).verify(tree);
}

function resultOf({ outcome, findings }: Verdict): Result {
  const deciding = findings.filter(({ severity }) => severity === outcome);
  return { outcome, rules: [...new Set(deciding.map(({ rule }) => rule))], reason: deciding[0]?.message ?? null };
}

function mismatch(verdict: Verdict, expected: readonly Outcome[]): string[] {
  if (expected.includes(verdict.outcome)) return [];
  const { outcome, reason } = resultOf(verdict);
  return [`expected ${expected.join(' or ')}, and got ${outcome}${reason ? `: ${reason}` : ''}`];
}
