import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { MIB } from '../base/files.ts';
import { Tail } from '../base/output.ts';
import { plainText } from '../base/text.ts';

const HEAD_BYTES = 4 * MIB;

/** A turn's log: its start as it arrives and, where there is too much, its end on closing. */
export class Transcript {
  readonly #file: number;
  readonly #tail = new Tail();
  #headBytes = 0;
  #restBytes = 0;
  #failure: unknown;

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true });
    this.#file = openSync(path, 'a', 0o600);
  }

  write(text: string): void {
    const bytes = Buffer.from(text);
    if (this.#headBytes < HEAD_BYTES) {
      const head = bytes.subarray(0, HEAD_BYTES - this.#headBytes);
      this.#headBytes += head.length;
      this.#append(head.toString());
      this.#addToTail(bytes.subarray(head.length));
    } else this.#addToTail(bytes);
  }

  /** Throws where the log could not be written. */
  close(): void {
    const tail = this.#tail.text();
    const leftOut = this.#restBytes - Buffer.byteLength(tail);
    this.#append(leftOut > 0 ? `\n[${leftOut} bytes left out]\n${tail}` : tail);
    closeSync(this.#file);
    if (this.#failure) throw this.#failure;
  }

  #addToTail(bytes: Buffer): void {
    this.#restBytes += bytes.length;
    this.#tail.add(bytes);
  }

  #append(text: string): void {
    try {
      writeFileSync(this.#file, plainText(text));
    } catch (error) {
      // Writes come from stream events, where a throw would end Ratchet.
      this.#failure ??= error;
    }
  }
}
