import { digest } from '../../base/digest.ts';

/**
 * Text that Ratchet installs ends in a digest of itself. While the two agree nobody has edited it, whichever release
 * or clone wrote it.
 */
const STAMP = /\n<!-- ratchet:installed (\w+) -->\s*$/;

/** Line endings and spacing are git's and formatters' doing, and no edit. */
function digestOf(text: string): string {
  return digest(text.trim().replace(/\s+/g, ' ')).slice(0, 12);
}

export function stamped(text: string): string {
  return `${text.trimEnd()}\n\n<!-- ratchet:installed ${digestOf(text)} -->\n`;
}

export type Standing = 'current' | 'outdated' | 'edited';

/** How installed text stands to what this release would install. */
export function standingOf(installed: string, wanted: string): Standing {
  const own = digestOf(installed.replace(STAMP, ''));
  if (own === digestOf(wanted)) return 'current';
  return own === STAMP.exec(installed)?.[1] ? 'outdated' : 'edited';
}
