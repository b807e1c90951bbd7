/** A part that is empty or absent is left out. */
type Part = string | false | null | undefined;

export function paragraphs(...parts: Part[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function list(items: readonly string[], maxCount = Infinity): string {
  const more = items.length > maxCount ? [`and ${items.length - maxCount} more`] : [];
  return [...items.slice(0, maxCount), ...more].map((item) => `- ${item.replaceAll('\n', '\n  ')}`).join('\n');
}

/** Empty where it has no parts. */
export function section(title: string, ...parts: Part[]): string {
  const body = paragraphs(...parts);
  return body && `## ${title}\n\n${body}`;
}

export function subsection(title: string, ...parts: Part[]): string {
  return section(title, ...parts).replace(/^#/, '##');
}
