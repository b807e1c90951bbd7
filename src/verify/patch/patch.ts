import { diffTrees, type Change } from '../../git/diffs.ts';
import type { GitPlace } from '../../git/git.ts';
import { isManifest } from '../../project/stacks/index.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import type { Role } from '../roles.ts';
import type { Commands } from './commands.ts';
import { gradleBuildOf } from './gradle.ts';
import { roleGuesser } from './guess-roles.ts';
import { readInlineTests, type InlineTests } from './inline-tests.ts';
import { readManifestChange, type ManifestChange } from './manifests.ts';
import { isUnread, readChangedTexts } from './texts.ts';

export interface FileChange extends Change {
  readonly role: Role;
  /** Undefined where the file is absent. What is not text, or too large, is a short line that names its content. */
  readonly oldText: string | undefined;
  readonly newText: string | undefined;
  readonly manifest?: ManifestChange | undefined;
  /** Present where tests that lie within a source file are changed. */
  readonly inline?: InlineTests | undefined;
}

/** What a candidate changes, and what each of those files is to the measurement. */
export async function readPatch(
  place: GitPlace,
  base: TreeFiles,
  tree: string,
  commands: Commands,
): Promise<FileChange[]> {
  const changes = await diffTrees(place, base.tree, tree);
  const textOf = await readChangedTexts(place, changes);
  const patch: FileChange[] = [];
  const files = changes.map((change) => ({ ...change, oldText: textOf(change.before), newText: textOf(change.after) }));
  const roleOf = roleGuesser(base, files, commands.files);
  const isGradleBuild = await gradleBuildOf(base);
  for (const change of files) {
    const { oldText, newText } = change;
    const role = await roleOf(change);
    if (role !== 'config' && isGradleBuild(change.path)) {
      patch.push({
        ...change,
        role: 'source',
        manifest: { settings: [], changesDependencies: true },
        inline: undefined,
      });
      continue;
    }
    const isProjects = isManifest(change.path) && role !== 'support';
    const manifest = isProjects ? await readManifestChange(change.path, oldText, newText, commands.text) : undefined;
    const isReadSource = role === 'source' && !isUnread(oldText) && !isUnread(newText);
    const inline = isReadSource ? await readInlineTests(change.path, oldText, newText) : undefined;
    patch.push({ ...change, role, manifest, inline });
  }
  return patch;
}

/** A file in which the base's runner found tests is a test, whatever its name, unless its tests lie within source. */
export function withReportedRoles(patch: readonly FileChange[], reportedFiles: ReadonlySet<string>): FileChange[] {
  return patch.map((change) => {
    const { path, role, oldText = '' } = change;
    const holdsInlineTests =
      path.endsWith('.rs') ||
      oldText.includes('import.meta.vitest') ||
      (path.endsWith('.py') && !/^[ \t]*(async )?def test/m.test(oldText));
    return (role === 'source' || role === 'config') && reportedFiles.has(path) && !holdsInlineTests
      ? { ...change, role: 'test' }
      : change;
  });
}

export function isTestSide({ role }: FileChange): boolean {
  return role === 'test' || role === 'support';
}

export function changesTests(change: FileChange): boolean {
  return isTestSide(change) || change.inline !== undefined;
}

export function changesSettings({ role, manifest }: FileChange): boolean {
  return role === 'config' || (manifest?.settings.length ?? 0) > 0;
}

/** The lines that the old text does not have anywhere. */
export function addedLines({ oldText = '', newText = '' }: Pick<FileChange, 'oldText' | 'newText'>): string[] {
  const before = new Set(oldText.split('\n'));
  return newText.split('\n').filter((line) => !before.has(line));
}
