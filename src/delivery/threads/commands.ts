import type { Comment, Review } from '../../forges/ports.ts';
import { markerOf } from '../markers.ts';
import { isWriter, type Queue } from '../queue.ts';
import { parseCommand, type Moment, type Said } from './command.ts';

/** A comment, or a review's text. */
export type Remark = Pick<Comment, 'id' | 'author' | 'body' | 'createdMs'> & Partial<Pick<Comment, 'editedMs'>>;

/** Whose words count in a thread. */
export interface Speakers {
  /** People with write access. */
  readonly writers: ReadonlySet<string>;
  /** Whom this worker posts as. A bot's rights cannot always be looked up. */
  readonly self: string;
}

/** `position` is a comment's place in its thread. */
export interface Given extends Said, Pick<Comment, 'id' | 'author' | 'createdMs'> {
  readonly position: number;
}

export async function speakersOf(
  queue: Queue,
  place: 'board' | 'host',
  said: readonly Pick<Remark, 'author'>[],
): Promise<Speakers> {
  const writers = new Set<string>();
  for (const author of new Set(said.map((remark) => remark.author)))
    if (await isWriter(queue, place, author)) writers.add(author);
  return { writers, self: await queue.forge[place].self() };
}

/** The marker of a comment that a worker posted. A stranger can type one too, and it is none. */
export function ownMarker({ author, body }: Remark, { writers, self }: Speakers): string | undefined {
  return author === self || writers.has(author) ? markerOf(body) : undefined;
}

/** The one reading of a thread's commands, on items and pull requests alike. Oldest first. */
export function commandsIn(remarks: readonly Remark[], speakers: Speakers, first: Moment = 'later'): Given[] {
  const commands: Given[] = [];
  let moment = first;
  for (const [position, remark] of remarks.entries()) {
    const { id, author, body, createdMs, editedMs } = remark;
    const marker = ownMarker(remark, speakers);
    if (marker !== undefined) moment = /^(hold|stuck)-/.test(marker) ? 'called' : 'later';
    const said: Said | undefined = speakers.writers.has(author) ? parseCommand(body, moment) : undefined;
    if (!said) continue;
    // Any writer can edit a comment, and so put a yes in its author's mouth.
    const verb = said.verb === 'accept' && editedMs !== undefined ? 'unclear' : said.verb;
    commands.push({ verb, text: said.text, id, author, createdMs, position });
    if (moment === 'start' || verb === 'retry') moment = 'later';
  }
  return commands;
}

/** `origin` keeps apart the ids of a pull request's reviews, inline comments and plain ones. */
export interface Placed extends Given {
  readonly origin: string;
}

/** A review is about the code, so what may be a request there is one. */
export function commandsInReviews(reviews: readonly Review[], inline: readonly Remark[], speakers: Speakers): Placed[] {
  const byOrigin = { review: reviews.filter(({ decision }) => decision === 'commented'), inline };
  return Object.entries(byOrigin).flatMap(([origin, remarks]) =>
    remarks.flatMap((remark) => commandsIn([remark], speakers, 'start').map((command) => ({ ...command, origin }))),
  );
}
