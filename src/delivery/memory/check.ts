import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MIB, decodeText, readUserFile } from '../../base/files.ts';
import { firstLine } from '../../base/text.ts';
import type { Repository } from '../../git/repository.ts';
import { findCommits } from '../../git/revisions.ts';
import { MEMORY_LIMITS, PROJECT_MEMORY, USER_MEMORY } from '../../project/memory.ts';
import { openProject, type ProjectOptions } from '../../project/project.ts';
import { DONE_FOLDER, PLAN_FOLDER } from '../plans/plan.ts';
import { entriesOf, referencesOf, wordsOfFact, type MemoryEntry, type Reference } from './entries.ts';

const MAX_ENTRY_LENGTH = 400;
/** Far more than a briefing holds. The file is reported as oversized long before this. */
const MAX_ENTRIES = 500;
const MAX_REFERENCES = 20;
/** The share of their words that two entries must have in common. */
const DUPLICATE_OVERLAP = 0.85;

export interface MemoryFinding {
  readonly rule: 'stale' | 'duplicate' | 'oversized' | 'sourceless';
  readonly file: string;
  readonly line: number | null;
  readonly message: string;
}

export interface MemoryReport {
  /** In memory/MEMORY.md. */
  readonly entries: number;
  readonly findings: readonly MemoryFinding[];
}

/** Looks through the checkout's memory files, and changes nothing. */
export async function checkMemory(options: ProjectOptions = {}): Promise<MemoryReport> {
  const { repo } = await openProject(options);
  const read = async (file: string): Promise<string> =>
    existsSync(join(repo.root, file)) ? decodeText(await readUserFile(join(repo.root, file), MIB)) : '';
  const [user, project] = await Promise.all([read(USER_MEMORY), read(PROJECT_MEMORY)]);
  const entries = entriesOf(project, PROJECT_MEMORY);
  const findings = [...oversizedFile(USER_MEMORY, user), ...oversizedFile(PROJECT_MEMORY, project)];
  const earlier = entriesOf(user, USER_MEMORY)
    .slice(0, MAX_ENTRIES)
    .map((entry) => factOf(USER_MEMORY, entry));
  const checked = entries
    .slice(0, MAX_ENTRIES)
    .map((entry) => ({ entry, references: referencesOf(entry.text).slice(0, MAX_REFERENCES) }));
  const isThere = await lookUp(
    repo,
    checked.flatMap(({ references }) => references),
  );
  for (const { entry, references } of checked) {
    const add = (rule: MemoryFinding['rule'], message: string): void =>
      void findings.push({ rule, file: PROJECT_MEMORY, line: entry.line, message });
    const fact = factOf(PROJECT_MEMORY, entry);
    const twin = earlier.find(({ words }) => overlap(words, fact.words) >= DUPLICATE_OVERLAP);
    earlier.push(fact);
    if (references.length === 0) add('sourceless', 'it names no file, plan, commit or #number as its source');
    for (const reference of new Map(references.map((item) => [item.target, item])).values()) {
      if (isThere(reference)) continue;
      add('stale', `the ${reference.kind} ${firstLine(reference.target, 100)} is not in this checkout`);
    }
    if (twin) add('duplicate', `it repeats ${twin.place}`);
    if (entry.text.length > MAX_ENTRY_LENGTH)
      add('oversized', `it has ${entry.text.length} characters, and an entry may have ${MAX_ENTRY_LENGTH}`);
  }
  return { entries: entries.length, findings };
}

function oversizedFile(file: keyof typeof MEMORY_LIMITS, text: string): MemoryFinding[] {
  const message = `it has ${text.length} characters, and a briefing holds the first ${MEMORY_LIMITS[file]}`;
  return text.length > MEMORY_LIMITS[file] ? [{ rule: 'oversized', file, line: null, message }] : [];
}

function factOf(file: string, { line, text }: MemoryEntry): { place: string; words: Set<string> } {
  return { place: `${file}:${line}`, words: wordsOfFact(text) };
}

function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / (a.size + b.size - shared);
}

/** Gives the test of whether the checkout has what one of these references names. */
async function lookUp(repo: Repository, references: readonly Reference[]): Promise<(one: Reference) => boolean> {
  const named = references.filter(({ kind }) => kind === 'commit').map(({ target }) => target);
  const found = await findCommits(repo, named);
  const commits = new Set(named.filter((_, index) => found[index]));
  return (one) => (one.kind === 'commit' ? commits.has(one.target) : one.kind === 'other' || hasFile(repo, one));
}

function hasFile(repo: Repository, { kind, target }: Reference): boolean {
  const path = kind === 'plan' ? `${PLAN_FOLDER}/${target}.md` : target;
  // A plan moves when it is finished, and a link starts from the memory file's own folder.
  const places = [path, path.replace(`${PLAN_FOLDER}/`, `${DONE_FOLDER}/`), join(dirname(PROJECT_MEMORY), path)];
  return places.some((place) => existsSync(join(repo.root, place)));
}
