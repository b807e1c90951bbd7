import { firstLine } from '../../base/text.ts';
import type { Severity } from '../finding.ts';
import type { Node } from '../syntax/parse.ts';
import type { Code } from './code/code.ts';
import { pairUp } from './pairing.ts';
import type { ChangedFile, Patch, RuleFinding } from './rule.ts';

/** Something that a rule sees in one version of one file. */
export interface Sighting {
  readonly severity: Severity;
  /** Sightings with the same message are of one kind. */
  readonly message: string;
  readonly line: number;
  readonly text: string;
}

export function sighting(node: Node, severity: Severity, message: string): Sighting {
  return { severity, message, line: node.startPosition.row + 1, text: node.text };
}

interface Placed extends Sighting {
  readonly file: ChangedFile;
}

const spelling = ({ text }: Placed): string => text.replace(/[\s'"`;,()]/g, '');

/** The ways in which a sighting can be an old one, surest first: untouched, moved, edited, edited in a renamed file. */
const IDENTITIES: readonly ((seen: Placed) => string)[] = [
  (seen) => `${seen.file.path}\0${seen.message}\0${spelling(seen)}`,
  (seen) => `${seen.message}\0${spelling(seen)}`,
  (seen) => `${seen.file.path}\0${seen.message}`,
  (seen) => `${seen.file.before === undefined || seen.file.after === undefined ? '' : seen.file.path}\0${seen.message}`,
];

/** What `look` sees in the candidate's code and not in the base's. */
export function introduced(patch: Patch, look: (code: Code, file: ChangedFile) => Sighting[]): RuleFinding[] {
  return introducedOn(patch, (file, side) => {
    const code = side === 'before' ? file.old : file.now;
    return code ? look(code, file) : [];
  });
}

/** The same, for files that need not have a grammar. */
export function introducedOn(
  patch: Patch,
  look: (file: ChangedFile, side: 'before' | 'after') => Sighting[],
): RuleFinding[] {
  const on = (side: 'before' | 'after'): Placed[] =>
    patch.files.flatMap((file) => look(file, side).map((seen) => ({ ...seen, file })));
  const after = on('after');
  const { added } = pairUp(after.length > 0 ? on('before') : [], after, IDENTITIES);
  return added.map(({ severity, file, line, message, text }) => ({
    severity,
    file: file.path,
    line,
    message,
    detail: firstLine(text),
  }));
}
