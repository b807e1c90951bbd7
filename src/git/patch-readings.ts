/** One way to read a patch: what `git apply` is given. */
export interface PatchReading {
  readonly flags: readonly string[];
  readonly input: Buffer;
}

const BYTE_ORDER_MARK = /^\u00EF\u00BB\u00BF/;
const CRLF_HEADER = /^(diff |\+\+\+ ).*\r$/m;

/**
 * The ways to read a patch as people save it, likeliest first. The order matters, since git applies a misread patch
 * where it can: it skips a header behind a byte-order mark, and gives a new file any endings and any path.
 */
export function readingsOf(patch: Buffer): PatchReading[] {
  // One character for each byte, so that content in any encoding stays as it is.
  const saved = patch.toString('latin1').replace(BYTE_ORDER_MARK, '');
  const unix = saved.replaceAll('\r\n', '\n');
  // Git ends its own lines with LF, whatever the files have.
  const texts = new Set(CRLF_HEADER.test(saved) ? [unix, saved] : [saved, unix]);
  // Editors drop the final newline, and with it the blank lines of context before it.
  const inputs = [...texts].map((text) => Buffer.from(`${text}\n\n\n\n`, 'latin1'));
  // Unless it is told, git takes a hunk without context for the end of its file, and puts added lines there.
  const more = hasContext(unix) ? [] : ['--unidiff-zero'];
  return prefixesIn(unix).flatMap((flag) => inputs.map((input) => ({ flags: [flag, ...more], input })));
}

/** In some hunk, the first line that changes nothing is one of the file's. */
function hasContext(patch: string): boolean {
  const [, ...hunks] = patch.split('\n@@ ');
  return hunks.length === 0 || hunks.some((hunk) => /\n[^-+\\]/.exec(hunk)?.[0] === '\n ');
}

function prefixesIn(patch: string): string[] {
  // Git under `diff.noprefix` gives a file the same name on both sides, with no `a/` to strip.
  if (/^diff --git (.{1,4096}) \1$|^--- ([^\t\n]{1,4096})(\t.*)?\n\+\+\+ \2(\t|$)/m.test(patch)) return ['-p0'];
  // `diff -u OLD NEW` names files as they were typed, which may be below two folders.
  return /^(diff |\+\+\+ "?b\/)/m.test(patch) ? ['-p1'] : ['-p0', '-p1'];
}
