import type { Readable } from 'node:stream';
import { timerMs } from '../base/clock.ts';
import type { Env, Host } from '../base/host.ts';
import { FLOOD_BYTES, STOPPED } from '../base/output.ts';
import type { RunningProcess } from '../base/process.ts';
import { clip, firstLine, plainText } from '../base/text.ts';
import { outboxPath, type Ending, type Turn, type Usage } from './agent.ts';
import type { Secrets, TextSink } from '../base/secrets.ts';
import { unusableFor } from './errors.ts';
import { hasWrittenSince } from './signs-of-life.ts';
import { Transcript } from './transcript.ts';

const LAST_WORDS_LENGTH = 4000;
const ACTIVITY_EVERY_MS = 250;
const KILLED = 137;

/** What every process of a turn is given. */
export interface Access {
  readonly env: Env;
  readonly programs: readonly string[];
  readonly hosts: readonly string[];
}

/** A turn in progress. It starts the agent's processes, watches them, and records what they say. */
export class Session {
  readonly turn: Turn;
  usage: Usage = {};
  /** Why Ratchet ended the turn, where it did. */
  stoppedAs: Ending | undefined;
  readonly #secrets: Secrets;
  readonly #transcript: Transcript;
  readonly #stop = new AbortController();
  readonly #closed = new AbortController();
  readonly #watchdog: NodeJS.Timeout;
  readonly #processes: RunningProcess[] = [];
  readonly #sinks: TextSink[] = [];
  readonly #tails = { words: '', noise: '' };
  #outputLength = 0;
  #activityPause: NodeJS.Timeout | undefined;
  #hasNewWords = false;

  constructor(turn: Turn, host: Host, secrets: Secrets) {
    this.turn = turn;
    this.#secrets = secrets;
    this.#transcript = new Transcript(turn.logFile);
    this.#watchdog = setTimeout(() => this.#meetSilence(), timerMs(turn.watchdogMs));
    for (const signal of [turn.signal, host.signal]) {
      if (signal.aborted) this.stop({ kind: 'cancelled' });
      signal.addEventListener('abort', () => this.stop({ kind: 'cancelled' }), { signal: this.#closed.signal });
    }
  }

  /** Aborted once the turn must end. */
  get stopping(): AbortSignal {
    return this.#stop.signal;
  }

  /** The end of what the agent said or, where it said nothing, of its diagnostics. */
  get lastWords(): string {
    return plainText(this.#tails.words).trim() || this.lastNoise;
  }

  get lastNoise(): string {
    return plainText(this.#tails.noise).trim();
  }

  stop(ending: Ending): void {
    this.stoppedAs ??= ending;
    this.#stop.abort();
  }

  /** Starts a process in the workspace. It is killed on `signal`, and at the latest when the session closes. */
  async start(argv: readonly string[], access: Access, signal?: AbortSignal): Promise<RunningProcess> {
    this.stopping.throwIfAborted();
    const { workspace, attempt } = this.turn;
    const running = await workspace.start({
      argv,
      env: { ...access.env, RATCHET_ATTEMPT: String(attempt), RATCHET_OUTBOX: outboxPath(workspace) },
      programs: access.programs,
      network: access.hosts,
      onBlocked: (host) => this.#noteBlocked(host),
      signal,
    });
    const exited = running.exited
      .finally(() => this.#stopFor(running.excess?.()))
      .catch((error: unknown) => {
        this.stop(unusableFor(error));
        return KILLED;
      });
    this.#processes.push({ ...running, exited });
    return { ...running, exited };
  }

  /** Runs a process to its end, with all of its output as the agent's words. Resolves to its status. */
  async run(argv: readonly string[], access: Access, input?: string | Buffer): Promise<number> {
    const running = await this.start(argv, access, this.stopping);
    for (const stream of [running.stdout, running.stderr]) this.listen(stream, this.sink('words'));
    running.stdin.end(input);
    return running.exited;
  }

  /** Passes a stream's text on. All of it is a sign of life, and counts towards a flood. */
  listen(stream: Readable, sink: TextSink): void {
    stream.setEncoding('utf8').on('end', () => sink.end());
    stream.on('data', (text: string) => {
      this.#watchdog.refresh();
      this.#outputLength += text.length;
      if (this.#outputLength > FLOOD_BYTES) this.#stopFor('flood');
      sink.write(text);
    });
  }

  /** A way into the transcript for one stream of text. Words also show as activity. */
  sink(kind: 'words' | 'noise'): TextSink {
    const sink = this.#secrets.filter((text) => {
      this.#transcript.write(text);
      this.#tails[kind] = (this.#tails[kind] + text.slice(-LAST_WORDS_LENGTH)).slice(-LAST_WORDS_LENGTH);
      if (kind === 'words') this.#showWords();
    });
    this.#sinks.push(sink);
    return sink;
  }

  /** One step of the agent's, for the transcript and for whoever watches. */
  act(step: string): void {
    const text = firstLine(this.redact(step));
    this.#transcript.write(`\n> ${text}\n`);
    this.#hasNewWords = false;
    if (!this.#tails.words.endsWith('\n')) this.#tails.words += '\n';
    this.turn.onEvent({ kind: 'activity', text });
  }

  spend(usage: Usage): void {
    this.usage = { ...this.usage, ...usage };
    this.turn.onEvent({ kind: 'usage', usage: this.usage });
  }

  redact(text: string): string {
    return this.#secrets.redact(plainText(text));
  }

  /** Resolves once every process is gone. */
  async close(): Promise<void> {
    this.#closed.abort();
    for (const running of this.#processes) running.kill();
    await Promise.allSettled(this.#processes.map(({ exited }) => exited));
    clearTimeout(this.#watchdog);
    for (const sink of this.#sinks) sink.end();
    clearTimeout(this.#activityPause);
    this.#transcript.close();
  }

  #stopFor(reason: keyof typeof STOPPED | undefined): void {
    if (reason) this.stop({ kind: 'failed', message: `the agent ${STOPPED[reason]}` });
  }

  #meetSilence(): void {
    if (hasWrittenSince(this.turn.workspace, Date.now() - this.turn.watchdogMs)) this.#watchdog.refresh();
    else this.stop({ kind: 'silent' });
  }

  /** Shows the latest line at once, and then at most every quarter of a second. */
  #showWords(): void {
    this.#hasNewWords = this.#activityPause !== undefined;
    if (this.#hasNewWords) return;
    this.#activityPause = setTimeout(() => {
      this.#activityPause = undefined;
      if (this.#hasNewWords) this.#showWords();
    }, ACTIVITY_EVERY_MS);
    const line = plainText(this.#tails.words).trim().split('\n').at(-1)?.trim();
    if (line) this.turn.onEvent({ kind: 'activity', text: clip(line, 200) });
  }

  #noteBlocked(name: string): void {
    const host = this.redact(name);
    this.#transcript.write(`\n[blocked: ${host}]\n`);
    this.turn.onEvent({ kind: 'blocked', host });
  }
}
