import type { Topic } from './declarations.ts';
import { excerptsOf, wordsIn } from './excerpts.ts';
import type { InstalledPackage } from './installed/package.ts';
import type { Gathered } from './present.ts';
import type { SourceAnswer, SourceQuestion } from './sources/sources.ts';

export interface Subject {
  /** As it was asked for. */
  readonly name: string;
  readonly installed: InstalledPackage | undefined;
  readonly topics: readonly Topic[];
}

/** What is installed of a package, and what its sources say where there is a `file` of them. */
export async function gather(
  { name, installed, topics }: Subject,
  {
    file,
    ...asking
  }: Pick<SourceQuestion, 'project' | 'version' | 'refresh'> & { readonly file: SourceQuestion['file'] | undefined },
): Promise<Gathered & { readonly sources: SourceAnswer | undefined }> {
  const names = [name, installed?.importedAs ?? name, installed?.name ?? name];
  const [excerpts, sources] = await Promise.all([
    installed ? excerptsOf(installed, topics) : [],
    file &&
      import('./sources/sources.ts').then(({ askSources }) =>
        askSources({ ...asking, file, names, words: wordsIn(topics) }),
      ),
  ]);
  return {
    name: installed?.name ?? name,
    version: installed?.version ?? null,
    installed: excerpts,
    fetched: sources?.excerpts ?? [],
    sources,
  };
}
