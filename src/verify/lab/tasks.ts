// In a monorepo each package's tools name files from that package's folder, and only the task runner says which it is.
import { groupBy } from '../../base/memo.ts';

/** Lines of output that one package wrote. */
export interface Section {
  /** Tells packages apart, in the task runner's words. Empty where there is only one. */
  readonly task: string;
  readonly lines: string[];
}

/** Turborepo's `app:lint: `, Bun's `@x/app lint: `, Yarn's `[app]: ` and concurrently's `[app] `. */
const LABEL = /^(?:(?:[@\w./-]+:|@?[\w/-]+\/[\w-]+ )[a-z][\w:-]*:|\[(?:[@a-zA-Z][\w./:-]*|\d\d?)\]:?)(?: |$)/;
/** pnpm and Bun announce each task as `app lint$ command`. Its label alone could be any two words. */
const ANNOUNCEMENT = /^(\S+ [\w:-]+) ?\$ /;
const TWO_WORDS = /^(\S+ [\w:-]+):(?: |$)/;
/** `> app@1.0.0 lint` of npm and pnpm, `> nx run app:lint`, Lerna's `> app:lint`, and make's change of folder. */
const HEADING = /^> (?:(@?[^@\s]+)@\S* \S+|nx run ([^:\s]+):|(@[^:\s]+):\S+$)|^make\S*: Entering directory .(.*).$/;
/** All that npm says of a package without a version is its script, and all that Yarn 1 says is its name. */
const BARE_HEADING = /^> [@\w./:-]+$/;
/** Nx sums up after whichever task ended last. */
const SUMMARY = /^\W*(NX|Lerna \(powered by Nx\)) /;

export function sectionsOf(lines: readonly string[]): Section[] {
  const announced = new Set(lines.map((line) => ANNOUNCEMENT.exec(line)?.[1]));
  const labelOf = (line: string): string => {
    const words = TWO_WORDS.exec(line);
    return (words && announced.has(words[1]) ? words : LABEL.exec(line))?.[0].trimEnd() ?? '';
  };
  // Tasks that run at once write across one another.
  return [...groupBy(lines, labelOf)].flatMap(([label, own]) =>
    label
      ? { task: label.replace(/:$/, ''), lines: own.map((line) => line.slice(label.length + 1)) }
      : underHeadings(own),
  );
}

function underHeadings(lines: readonly string[]): Section[] {
  const sections: Section[] = [{ task: '', lines: [] }];
  const turns = new Map<string, number>();
  const taskAt = (line: string, next = ''): string | undefined => {
    const named = HEADING.exec(line)?.slice(1).find(Boolean);
    if (named || !BARE_HEADING.test(line)) return named ?? (SUMMARY.test(line) ? '' : undefined);
    if (next.startsWith('yarn run v')) return line.slice(2);
    if (!next.startsWith('> ')) return undefined;
    turns.set(line, (turns.get(line) ?? 0) + 1);
    return `package ${turns.get(line)}`;
  };
  lines.forEach((line, index) => {
    const task = taskAt(line, lines[index + 1]);
    if (task !== undefined) sections.push({ task, lines: [] });
    sections.at(-1)?.lines.push(line);
  });
  // A project that is one package may change its name.
  const isSingle = new Set(sections.map(({ task }) => task).filter(Boolean)).size <= 1;
  return isSingle ? [{ task: '', lines: [...lines] }] : sections;
}
