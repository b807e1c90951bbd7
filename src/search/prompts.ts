import { readFile } from 'node:fs/promises';
import { packagePath } from '../base/assets.ts';
import type { TreeFiles } from '../project/tree-files.ts';

/** An operating procedure: the base's `.ratchet/prompts/NAME.md`, or else Ratchet's own. */
export async function loadPrompt(base: TreeFiles, name: string): Promise<string> {
  const path = `prompts/${name}.md`;
  return ((await base.text(`.ratchet/${path}`)) ?? (await readFile(packagePath(`assets/${path}`), 'utf8'))).trim();
}

/** Indented, so that nothing in the text can end the block. */
export function quoted(text: string): string {
  return text.replace(/^/gm, '      ');
}
