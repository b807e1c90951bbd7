/**
 * A marker is a text's last line, so one that is quoted or mentioned in prose is none. It is visible, since some
 * forges strip HTML comments.
 */
export function withMarker(text: string, key: string): string {
  return `${text.trim()}\n\n\`ratchet:${key}\``;
}

export function markerOf(text: string): string | undefined {
  return /(?:^|\n)`ratchet:([^`\n]+)`$/.exec(text.trimEnd().slice(-500))?.[1];
}

/** Forges change line ends and trim what they store. */
export function isSameText(a: string, b: string): boolean {
  const plain = (text: string): string => text.replaceAll('\r\n', '\n').trim();
  return plain(a) === plain(b);
}
