import { Parser } from 'htmlparser2';

const BLOCK = /^(br|div|p|li|tr|h\d)$/;

/** A work item's text is cleaned as HTML even where it is Markdown, so whatever looks like a tag must be escaped. */
export function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}

/** Reads both escaped Markdown and the HTML that the browser's editor writes. Quoted text stays quoted. */
export function textOf(html = ''): string {
  let text = '';
  new Parser({
    ontext: (piece) => (text += piece),
    onopentagname: (name) => (text += name === 'blockquote' ? '\n> ' : ''),
    onclosetag: (name) => (text += BLOCK.test(name) || name === 'blockquote' ? '\n' : ''),
  }).end(html);
  return text.replaceAll('\u00A0', ' ').replaceAll('\r\n', '\n').trim();
}
