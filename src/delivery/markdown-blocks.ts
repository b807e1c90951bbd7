import { Lexer, type MarkedToken, type Token, type TokensList } from 'marked';
import { queueError } from './errors.ts';

const MAX_DEPTH = 50;

/** Text that is copied from a page has no-break spaces where Markdown wants plain ones. */
export function asTyped(markdown: string): string {
  return markdown.replace(/\r\n?/g, '\n').replaceAll('\u00A0', ' ');
}

/** The lexer calls itself for each level of a list or quotation, and copies the rest of the text each time. */
class BoundedLexer extends Lexer {
  readonly #file: string;
  #depth = 0;

  constructor(file: string) {
    super();
    this.#file = file;
  }

  override blockTokens(source: string, tokens?: Token[], isClipped?: boolean): TokensList {
    if (this.#depth++ > MAX_DEPTH) {
      const message = `${this.#file} nests lists or quotations over ${MAX_DEPTH} deep`;
      throw queueError('markdown-too-deep', message, 'flatten them');
    }
    const found = super.blockTokens(source, tokens, isClipped);
    this.#depth--;
    return found as TokensList;
  }
}

/** The headings, lists and paragraphs of Markdown that a person wrote. `file` is for the error. */
export function blocksOf(markdown: string, file: string): MarkedToken[] {
  return new BoundedLexer(file).blockTokens(asTyped(markdown)) as MarkedToken[];
}
