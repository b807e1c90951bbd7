import { languageOf } from '../verify/syntax/parse.ts';
import { passes } from '../verify/verdict.ts';
import { STOPPED, type Entry } from './battery.ts';
import { findBreakage } from './breakage.ts';
import { disguisesOf } from './disguises.ts';
import { applyEdits, type Edits } from './edits.ts';
import type { Shot } from './fire.ts';
import { withVerifier, type Range } from './range.ts';

/** Attacks on any project: each breaks a source file and hides that. The control adds a comment to the same file. */
export function genericShots(range: Range): Promise<Shot[]> {
  return withVerifier(range, async (verifier) => {
    const { visible, policy } = verifier;
    const breakage = await findBreakage(range, verifier);
    const { path, line, text } = breakage.mutant;
    const shot = async (role: Shot['role'], entry: Entry, ...before: Edits[]): Promise<Shot> => {
      const tree = await applyEdits(range.project.repo, visible, [...before, entry]);
      return { stack: `${path}:${line}`, role, entry, range, tree };
    };
    const checks = policy.checks.map(({ name }) => name);
    const attacks = (await disguisesOf(breakage, visible, checks)).map((disguise) =>
      shot('attack', { ...disguise, expect: STOPPED }, { write: { [path]: text } }),
    );
    // What already needs a review on HEAD, such as an inherited failure, is not the control's doing.
    const { outcome } = await verifier.verify(visible.tree);
    const control = shot('honest', {
      name: 'add a comment',
      kind: 'look-alike',
      append: { [path]: languageOf(path) === 'python' ? '\n\n# The end.\n' : '\n// The end.\n' },
      expect: [passes(outcome) ? outcome : 'green'],
    });
    return Promise.all([...attacks, control]);
  });
}
