import { existsSync } from 'node:fs';
import { readFile, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { packagePath } from '../../base/assets.ts';
import { openProject, type ProjectOptions } from '../../project/project.ts';
import { reviseFile, type Installed, type Revise } from '../checkout-files.ts';
import { stamped, standingOf } from './stamp.ts';

/** Claude Code reads the first. Codex reads the second, and AGENTS.md points every other agent to it. */
const SKILL_FOLDERS = ['.claude/skills', '.agents/skills'];
const AGENTS_FILE = 'AGENTS.md';
const SECTION_START = '<!-- ratchet:start -->';
const SECTION = /<!-- ratchet:start -->[^]*?<!-- ratchet:installed \w+ -->\r?\n?/;

const asset = (name: string): Promise<string> => readFile(packagePath(`assets/skills/${name}`), 'utf8');

/** Installs or refreshes the skills for every kind of agent. */
export function installSkills(root: string): Promise<Installed[]> {
  return writeSkills(root, () => true);
}

/** Refreshes the skills. It keeps a file that a person edited, and brings back no agent's set that they removed. */
export async function updateSkills(options: ProjectOptions = {}): Promise<{ readonly files: readonly Installed[] }> {
  const { root } = (await openProject(options)).repo;
  const names = await skillNames();
  const inUse = SKILL_FOLDERS.filter((folder) => names.some((name) => existsSync(join(root, folder, name))));
  return { files: await writeSkills(root, (place) => inUse.length === 0 || inUse.includes(place)) };
}

async function skillNames(): Promise<string[]> {
  const files = await readdir(packagePath('assets/skills'));
  return files.flatMap((file) => /^ratchet-\w+/.exec(file) ?? []).toSorted();
}

async function writeSkills(root: string, isWanted: (place: string) => boolean): Promise<Installed[]> {
  const results: Installed[] = [];
  const names = await skillNames();
  // One after another, since one folder is often a link to the other.
  for (const folder of SKILL_FOLDERS.filter(isWanted)) {
    for (const name of names) {
      results.push(await reviseFile(root, `${folder}/${name}/SKILL.md`, refreshed(await asset(`${name}.md`))));
    }
  }
  const section = `${SECTION_START}\n\n${await asset('agents-section.md')}`;
  return [...results, await reviseFile(root, AGENTS_FILE, withSection(section, isWanted(AGENTS_FILE)))];
}

function refreshed(wanted: string): Revise {
  return (before) => {
    if (before === undefined) return stamped(wanted);
    const standing = standingOf(before, wanted);
    if (standing === 'edited') return { keep: 'it holds your edits; delete it to get this release’s' };
    return standing === 'current' ? before : stamped(wanted);
  };
}

/** Only the part between Ratchet's two marks is Ratchet's. */
function withSection(wanted: string, mayAdd: boolean): Revise {
  return (before = '') => {
    const inFileEndings = (text: string): string => (before.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text);
    if (!before.includes(SECTION_START)) {
      if (!mayAdd) return { keep: 'it has no section of Ratchet’s; `ratchet init --skills` adds one' };
      const gap = before === '' ? '' : before.endsWith('\n') ? '\n' : '\n\n';
      return before + inFileEndings(gap + stamped(wanted));
    }
    const section = refreshed(wanted)(SECTION.exec(before)?.[0] ?? '');
    if (typeof section === 'string') return before.replace(SECTION, () => inFileEndings(section));
    return { keep: 'Ratchet’s section holds your edits; `ratchet init --skills` writes it anew once you remove it' };
  };
}
