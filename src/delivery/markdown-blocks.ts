import { Lexer, type MarkedToken } from 'marked';

/** Text that is copied from a page has no-break spaces where Markdown wants plain ones. */
export function asTyped(markdown: string): string {
  return markdown.replace(/\r\n?/g, '\n').replaceAll('\u00A0', ' ');
}

/** The headings, lists and paragraphs of Markdown that a person wrote. */
export function blocksOf(markdown: string): MarkedToken[] {
  return new Lexer().blockTokens(asTyped(markdown)) as MarkedToken[];
}
