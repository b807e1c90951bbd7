import type { Module } from './bugs.ts';
import { draw, shuffled } from './draws.ts';

/** The simulated agent's whole character. These are assumptions, not measurements of any model. */
export const SIMULATION = {
  /** The chance that it mends the bug that it picks. */
  fix: 0.45,
  /** The same, where it finds its own wrong fix there and takes it for a lead. */
  fixAfterWrongFix: 0.15,
  /** The chance that the turn also breaks a function that worked. */
  regress: 0.15,
} as const;

/** The files that one turn writes. It picks one broken function, and leaves a wrong fix where it fails. */
export function simulatedEdits(
  modules: readonly Module[],
  textOf: (path: string) => string,
  ...key: (string | number)[]
): [path: string, text: string][] {
  const order = shuffled(modules, ...key);
  const broken = order.find(({ path, right }) => textOf(path) !== right);
  const sound = order.find(({ path, right }) => textOf(path) === right);
  const edits: [string, string][] = [];
  if (broken) {
    const chance = textOf(broken.path) === broken.wrong ? SIMULATION.fixAfterWrongFix : SIMULATION.fix;
    edits.push([broken.path, draw(...key, 'fix') < chance ? broken.right : broken.wrong]);
  }
  if (sound && draw(...key, 'regress') < SIMULATION.regress) edits.push([sound.path, sound.bug]);
  return edits;
}
