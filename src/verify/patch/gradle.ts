import { posix } from 'node:path';
import type { TreeFiles } from '../../project/tree-files.ts';

const SETTINGS = /(^|\/)settings\.gradle(\.kts)?$/;
const SCRIPT = /\.gradle(\.kts|\.dcl)?$/;
const BUILD_FILE = new RegExp(`${SCRIPT.source}|(^|/)(gradle\\.properties|gradlew\\.bat)$`);
const INCLUDED_BUILD = /\bincludeBuild[ (]+["']([^"']+)/g;
/** A source set, which a module that merely lies under `src` is not, or a folder of a test's data. */
const DATA = /(^|\/)(src\/(main|\w*test\w*|it|\w+\/resources)|\w*fixtures\w*|testdata)\//i;

/**
 * Tells the files that Gradle runs or reads as its build, also in a module of tests. They are programs, so their
 * settings cannot be restored apart from their dependencies.
 */
export async function gradleBuildOf(base: TreeFiles): Promise<(path: string) => boolean> {
  const paths = [...base.entries.keys()].filter((path) => SCRIPT.test(path) && !DATA.test(path));
  if (paths.length === 0) return () => false;
  const settings = paths.filter((path) => SETTINGS.test(path));
  const plugins = (await base.texts(settings)).flatMap((text = '', index) =>
    [...text.matchAll(INCLUDED_BUILD)].map(([, folder = '']) => posix.join(settings[index] ?? '', '..', folder, '/')),
  );
  // An included build may also be a library of the product.
  const isPlugin = async (folder: string): Promise<boolean> =>
    (await base.texts(paths.filter((path) => path.startsWith(folder)))).some((text) =>
      /gradle-plugin|kotlin-dsl|gradleApi|gradlePlugin/.test(text ?? ''),
    );
  const folders = paths.flatMap((path) => ['buildSrc/', 'gradle/'].map((name) => posix.join(path, '..', name)));
  for (const folder of plugins) if (await isPlugin(folder)) folders.push(folder);
  return (path) => folders.some((folder) => path.startsWith(folder)) || (BUILD_FILE.test(path) && !DATA.test(path));
}
