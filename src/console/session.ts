import { RatchetError, messageOf } from '../base/errors.ts';
import { plainText } from '../base/text.ts';
import type { Project } from '../project/project.ts';
import { decide } from './actions.ts';
import { react } from './keys.ts';
import { frameOf } from './layout.ts';
import type { Loaded, Model, Notice, Order } from './model.ts';
import { isSameChange, readPatch, type Change } from './patch.ts';
import { startRewind } from './rewind.ts';
import { faultText } from './text.ts';
import { openTerminal, type Streams, type Terminal } from './terminal.ts';

const DOING = { approve: 'Landing', reject: 'Rejecting', retry: 'Sending it back', rewind: 'Starting' } as const;

/** An open console: it keeps the model, draws it when it changes, and carries out what keys ask for. */
export class Session {
  /** What each action came to, in order. */
  readonly log: Notice[] = [];
  readonly #project: Project;
  readonly #terminal: Terminal;
  readonly #closing = new AbortController();
  #model: Model;
  #drawing: NodeJS.Immediate | undefined;
  #acting: Promise<void> | undefined;
  #failure: { readonly error: unknown } | undefined;

  constructor(project: Project, streams: Streams, model: Model) {
    this.#project = project;
    this.#model = model;
    this.#terminal = openTerminal(streams, {
      onKeys: (keys) => this.#guard(() => this.#press(keys)),
      onResize: (size) => this.update({ size }),
    });
    this.update({});
  }

  get model(): Model {
    return this.#model;
  }

  /** Aborts when the console closes. */
  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  /** Changes that come together are drawn once. */
  update(change: Partial<Model>): void {
    this.#model = { ...this.#model, ...change };
    if (!this.signal.aborted) this.#drawing ??= setImmediate(() => this.#guard(() => this.#draw()));
  }

  close(failure?: { readonly error: unknown }): void {
    if (this.signal.aborted) return;
    this.#failure = failure;
    clearImmediate(this.#drawing);
    this.#closing.abort();
    this.#terminal.close();
  }

  /** After closing: lets a decision that is under way finish, and throws what closed the console, if a fault did. */
  async settle(): Promise<void> {
    await this.#acting;
    if (this.#failure) throw this.#failure.error;
  }

  #guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.close({ error });
    }
  }

  #draw(): void {
    this.#drawing = undefined;
    const frame = frameOf(this.#model);
    this.#terminal.draw(frame);
    const { change } = frame.page;
    if (change && !isSameChange(this.#model.patch, change)) void this.#loadPatch(change);
  }

  async #loadPatch(change: Change): Promise<void> {
    this.#model = { ...this.#model, patch: change };
    const loaded = await load(readPatch(this.#project.repo, change));
    if (this.#model.patch === change) this.update({ patch: { ...change, ...loaded } });
  }

  #press(keys: readonly string[]): void {
    const { model, action, quits } = react(this.#model, keys);
    this.update(model);
    if (quits) this.close();
    if (action) this.#acting = this.#act(action);
  }

  async #act(order: Order): Promise<void> {
    this.update({ busy: DOING[order.kind] });
    const { value, problem = '' } = await load(this.#perform(order));
    this.update({ busy: undefined });
    this.#tell({ text: plainText(value ?? problem), isFault: value === undefined });
  }

  #tell(notice: Notice): void {
    this.log.push(notice);
    this.update({ notice });
  }

  async #perform(order: Order): Promise<string> {
    if (order.kind !== 'rewind')
      return decide(this.#project, order, (stage) => this.update({ busy: `Verifying the merge: ${stage}` }));
    this.update({ awaited: order.node });
    const { pid, fault } = await startRewind(this.#project, order.node, order.typed);
    void load(fault).then(
      ({ value, problem = value }) => problem && this.#tell({ text: plainText(problem), isFault: true }),
    );
    return `The rewind runs as process ${pid}, and goes on when the console closes.`;
  }
}

/** A failure becomes words on the screen, and the console stays open. */
export function load<T>(work: Promise<T>): Promise<Loaded<T>> {
  return work.then(
    (value) => ({ value }),
    (error: unknown) => ({ problem: faultText(messageOf(error), error instanceof RatchetError ? error.hint : '') }),
  );
}
