import { plainText } from '../base/text.ts';

/** The codes of `Style` and their ends. None of them hides text. */
const OWN_COLOURS = new RegExp(String.raw`(\u001B\[(?:[0127]|2[27]|3[123569])m)`);

/** The last guard before a terminal: whatever a renderer missed, only colours like Ratchet's own get through. */
export function printable(painted: string): string {
  return painted
    .split(OWN_COLOURS)
    .map((part, index) => (index % 2 === 1 ? part : plainText(part)))
    .join('');
}

/** JSON leaves these controls as they are, and a terminal would obey them. As escapes they mean the same. */
export function printableJson(data: unknown, spaces?: number): string {
  return JSON.stringify(data, null, spaces).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** For a page or a model: colour codes would show as noise, and direction marks could reorder the words around them. */
export function plainJson(data: object): string {
  return JSON.stringify(data, (_, value: unknown) => (typeof value === 'string' ? plainText(value) : value));
}
