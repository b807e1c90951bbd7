import { textsIn } from './tables.ts';

const SECRET_NAME = /key|token|secret|passw|credential|authorization|header|(^|_)(pat|pass|auth)$|^(access|refresh)$/i;
/** These say where a secret is. */
const POINTER_NAME = /^env_key$|_(file|path|dir|url|uri)$/i;
/** The password in a URL, or a token that stands in the user's place. */
const URL_SECRET = /:\/\/(?:[^/:@\s]*:([^/@\s]+)|([^/:@\s]{20,}))@/g;
/** What settings for local work hold in a secret's place. These are words of ordinary output too. */
const PLACEHOLDER = /^(password|postgres|changeme|development|localhost|undefined)$/i;
/** Anything shorter is a flag or a number, and would be found in ordinary text. */
const MIN_SECRET_LENGTH = 8;
const MIN_PART_LENGTH = 5;
const REDACTED = '[redacted]';

/** Keeps the values of keys and tokens out of all that Ratchet stores or shows. */
export class Secrets {
  #values: string[] = [];

  add(values: readonly string[]): void {
    const long = values.filter((value) => value.length >= MIN_SECRET_LENGTH && !PLACEHOLDER.test(value));
    // The longest first, since one may hold another.
    this.#values = [...new Set([...this.#values, ...long])].toSorted((a, b) => b.length - a.length);
  }

  /** Adds each text in `data`, at any depth, whose name marks it as a secret, and each password in a URL. */
  addNamedIn(data: unknown): void {
    const secretIn = ([name, text]: [string, string]): string[] => [
      ...(SECRET_NAME.test(name) && !POINTER_NAME.test(name) ? [text] : []),
      ...[...text.matchAll(URL_SECRET)].map(([, password, token]) => password ?? token ?? ''),
    ];
    this.add(textsIn(data).flatMap(secretIn));
  }

  redact(text: string): string {
    return this.#values.reduce((rest, value) => rest.replaceAll(value, REDACTED), text);
  }

  /** For text that was cut to length before it got here: either end may hold part of a secret. */
  redactExcerpt(text: string): string {
    let rest = this.redact(text);
    for (const value of this.#values) {
      const body = rest.replace(/…$/, '');
      const end = unfinishedAt(body, value);
      if (body.length - end >= MIN_PART_LENGTH) rest = body.slice(0, end) + REDACTED;
      const start = unbegunUntil(rest, value);
      if (start >= MIN_PART_LENGTH) rest = REDACTED + rest.slice(start);
    }
    return rest;
  }

  get values(): readonly string[] {
    return this.#values;
  }

  /** Those that no honest code would hold by chance, as it might a password such as "postgres". */
  get keys(): string[] {
    return this.#values.filter((value) => /^(?=.*\d)(?=.*[a-z])[\w+/=.~-]{24,}$/i.test(value));
  }

  /** Redacts text that arrives in pieces, holding back an end that may be the start of a secret. */
  filter(emit: (text: string) => void): TextSink {
    let held = '';
    return {
      write: (piece) => {
        const text = this.redact(held + piece);
        const safeLength = Math.min(text.length, ...this.#values.map((value) => unfinishedAt(text, value)));
        held = text.slice(safeLength);
        if (safeLength > 0) emit(text.slice(0, safeLength));
      },
      end: () => {
        if (held) emit(held);
        held = '';
      },
    };
  }
}

/** Text with no user name or password in its URLs. */
export function withoutLogins(text: string): string {
  return text.replace(/:\/\/[^/\s]*@/g, '://');
}

export interface TextSink {
  write(piece: string): void;
  end(): void;
}

function unfinishedAt(text: string, secret: string): number {
  let at = text.indexOf(secret.charAt(0), Math.max(0, text.length - secret.length + 1));
  while (at !== -1 && !secret.startsWith(text.slice(at))) at = text.indexOf(secret.charAt(0), at + 1);
  return at === -1 ? text.length : at;
}

/** The length of the longest end of `secret` that the text starts with. */
function unbegunUntil(text: string, secret: string): number {
  let at = secret.indexOf(text.charAt(0), 1);
  while (at !== -1 && at < secret.length && !text.startsWith(secret.slice(at)))
    at = secret.indexOf(text.charAt(0), at + 1);
  return at === -1 ? 0 : secret.length - at;
}
