import type { Comment, Threads } from './ports.ts';

/**
 * Keeps one comment of Ratchet's own under `key` in a thread, and writes only where its text differs.
 * The key is its visible last line, since some forges strip HTML comments.
 */
export async function ensureComment(place: Threads, thread: number, key: string, text: string): Promise<Comment> {
  const marker = `\n\n\`ratchet:${key}\``;
  const body = text.trim() + marker;
  const [self, comments] = await Promise.all([place.self(), place.comments(thread)]);
  const found = comments.find((comment) => comment.author === self && comment.body.trimEnd().endsWith(marker));
  if (!found) return place.addComment(thread, body);
  if (found.body.trim() !== body) await place.editComment(found, body);
  return { ...found, body };
}
