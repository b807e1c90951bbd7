import { Writable } from 'node:stream';
import { render, type Instance } from 'ink';
import { createElement } from 'react';
import type { Frame } from './layout.ts';
import type { Size } from './model.ts';
import { Screen } from './screen.tsx';

const CSI = '\u001B[';
/** The other screen, with no cursor and no wrapping. */
const ENTER = `${CSI}?1049h${CSI}?25l${CSI}?7l`;
const LEAVE = `${CSI}0m${CSI}?7h${CSI}?25h${CSI}?1049l`;

export interface Streams {
  readonly stdin: NodeJS.ReadStream;
  readonly stdout: NodeJS.WriteStream;
}

export interface Terminal {
  draw(frame: Frame): void;
  /** Gives the terminal back as it was. */
  close(): void;
}

export interface TerminalEvents {
  readonly onKeys: (keys: readonly string[]) => void;
  readonly onResize: (size: Size) => void;
}

export function sizeOf({ columns, rows }: NodeJS.WriteStream): Size {
  return { columns: columns || 80, rows: rows || 24 };
}

/**
 * Ink's own way of filling a screen wipes the scrollback at every frame, and draws nothing where `CI` is set.
 * So it hands over whole frames, which it calls `debug`, and only the rows that differ are written.
 */
export function openTerminal({ stdin, stdout }: Streams, { onKeys, onResize }: TerminalEvents): Terminal {
  let ink: Instance | undefined;
  let shown: readonly string[] = [];
  let isOpen = true;
  const show = (text: string): void => {
    const rows = text.split('\n');
    const changes = rows
      .map((row, index) => (row === shown[index] ? '' : `${CSI}${index + 1}H${CSI}2K${row}`))
      .join('');
    shown = rows;
    if (isOpen && changes) stdout.write(`${CSI}?2026h${changes}${CSI}?2026l`);
  };
  const frames = Object.assign(
    new Writable({
      write(chunk: Buffer, _encoding, done) {
        show(chunk.toString());
        done();
      },
    }),
    { columns: sizeOf(stdout).columns },
  );
  const resized = (): void => {
    shown = [];
    onResize(sizeOf(stdout));
  };
  const onGone = (): void => {
    if (isOpen) stdout.off('resize', resized).write(LEAVE);
    isOpen = false;
  };
  stdout.on('resize', resized).write(ENTER);
  return {
    draw(frame) {
      frames.columns = frame.columns;
      const screen = createElement(Screen, { frame, onKeys, onGone });
      if (ink) ink.rerender(screen);
      else
        ink = render(screen, {
          stdin,
          stdout: frames as NodeJS.WriteStream,
          debug: true,
          exitOnCtrlC: false,
          patchConsole: false,
          isScreenReaderEnabled: false,
        });
    },
    close() {
      onGone();
      ink?.unmount();
    },
  };
}
