/** "On 2 Jan 2027, at 10:12, Ratchet <…@…> wrote:", in any language, and wrapped or not. */
const ATTRIBUTION = /\n(?=.*\d{4})(?=.*\d[:.]\d\d)(?=.*\n?.*@)(.*\n)?.*[:：]$/;
const DEVICE = /\n(sent from my \w+|get outlook for \w+|von meinem \w+ gesendet|envoyé de mon \w+)$/i;
const SIGNATURE = /\n(-- ?|(thanks|thank you|cheers|best|((best|kind) )?regards),)(?<lines>(\n.+){1,4})$/i;
/** Names, titles and addresses have no such word. */
const PROSE = /(?<!\S)(?!(of|and)\s)\p{Ll}+(?![\p{L}@:]|\.\p{L})|[\p{Lo}?]/u;
const MAX_TAIL_LENGTH = 400;

/** A reply by mail, less the signature and the quoted message that a mail program puts below it. */
export function withoutMailTail(text: string): string {
  const lines = unsigned(text).split('\n');
  const end = lines.findLastIndex((line) => line.trim() !== '' && !line.startsWith('>')) + 1;
  const above = lines.slice(0, end).join('\n').trimEnd();
  const attribution = end < lines.length && ATTRIBUTION.exec(above.slice(-MAX_TAIL_LENGTH));
  return attribution ? unsigned(above.slice(0, -attribution[0].length).trimEnd()) : lines.join('\n');
}

function unsigned(text: string): string {
  const rest = text.replace(DEVICE, '').trimEnd();
  const found = SIGNATURE.exec(rest.slice(-MAX_TAIL_LENGTH));
  return found && !PROSE.test(found.groups?.['lines'] ?? '') ? rest.slice(0, -found[0].length).trimEnd() : rest;
}
