import { git, type GitPlace } from './git.ts';
import { MODE, quote } from './trees.ts';

export interface FileCommit {
  readonly parent: string | undefined;
  readonly message: string;
  readonly timeMs: number;
  /** Laid over the parent's files. */
  readonly files: ReadonlyMap<string, string | Buffer>;
}

/** A commit of Ratchet's own, made in one call however many files it sets. Nothing points at it yet. */
export function commitFiles(place: GitPlace, { parent, message, timeMs, files }: FileCommit): Promise<string> {
  const data = (content: string | Buffer): (string | Buffer)[] => [
    `data ${Buffer.byteLength(content)}\n`,
    content,
    '\n',
  ];
  const script = [
    'commit refs/ratchet/unwritten\nmark :1\n',
    `committer Ratchet <ratchet@localhost> ${Math.floor(timeMs / 1000)} +0000\n`,
    ...data(message),
    parent ? `from ${parent}\n` : '',
    ...[...files].flatMap(([path, content]) => [`M ${MODE.file} inline ${quote(path)}\n`, ...data(content)]),
    '\nget-mark :1\nreset refs/ratchet/unwritten\n\n',
  ];
  const input = Buffer.concat(script.map((part) => Buffer.from(part)));
  return git(place, ['-c', 'core.fsync=loose-object,pack', 'fast-import', '--quiet'], input);
}
