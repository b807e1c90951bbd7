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

export function list(items: readonly string[]): string {
  return items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`).join('\n');
}

type Part = string | false | undefined;

/** Empty where it has no parts. */
export function section(title: string, ...parts: Part[]): string {
  const body = parts.filter(Boolean);
  return body.length > 0 ? [`## ${title}`, ...body].join('\n\n') : '';
}

export function paragraphs(...parts: Part[]): string {
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
