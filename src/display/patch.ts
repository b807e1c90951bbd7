import type { Style } from './style.ts';

export interface PatchLine {
  readonly text: string;
  readonly style: Style | undefined;
}

const STYLES: Readonly<Record<string, Style>> = { '+': 'green', '-': 'red', '@': 'cyan', 'diff ': 'bold' };

/** A reviewer must see every character, so those that a terminal would obey or hide are spelt out. */
export function patchLines(patch: string): PatchLine[] {
  return patch
    .trimEnd()
    .replace(/\r$/gm, '')
    .replace(/[^\P{C}\n\t]/gu, (found) => `<U+${found.codePointAt(0)?.toString(16).padStart(4, '0')}>`)
    .split('\n')
    .map((text) => ({ text, style: STYLES[/^(diff |[-+@])/.exec(text)?.[0] ?? ''] }));
}
