import { openProject } from '../project/project.ts';
import type { TaskFile } from '../project/task.ts';
import { searchError } from '../search/errors.ts';
import { failingTargets } from '../search/start.ts';
import { withoutTests } from '../verify/held-out/cut.ts';
import { parseTestName } from '../verify/tests/names.ts';
import type { Verifier } from '../verify/verifier.ts';
import { verifierOfHead, type TrialOptions } from './trial.ts';

/** A task whose targets are the tests that fail on HEAD, with about half of them held out. */
export async function taskFromFailing(
  options: TrialOptions & { readonly statement?: string | undefined } = {},
): Promise<TaskFile> {
  const verifier = await verifierOfHead(await openProject(options), options);
  const failing = await failingTargets(verifier);
  if (failing.length === 0) throw searchError('nothing-to-fix', 'no test fails on HEAD', 'commit a failing test first');
  const hidden = await chooseHeldOut(verifier, failing);
  return {
    statement: options.statement ?? 'Fix the failing tests',
    f2p_visible: failing.filter((id) => !hidden.includes(id)),
    f2p_hidden: hidden,
  };
}

/** Every second test of each file, so that the agent sees an example of each behaviour; failing that, every second file. */
async function chooseHeldOut({ visible }: Verifier, failing: readonly string[]): Promise<string[]> {
  const names = failing.map(parseTestName).filter(({ file }) => visible.has(file));
  const files = [...new Set(names.map(({ file }) => file))];
  const hidden: string[] = [];
  for (const file of files) {
    const text = (await visible.text(file)) ?? '';
    for (const [index, { name, text: id }] of names.filter((test) => test.file === file).entries()) {
      // A parent test goes with its subtests, so neither is cut alone.
      const isNested = failing.some((other) => other.startsWith(`${id} > `) || id.startsWith(`${other} > `));
      if (index % 2 === 1 && name && !isNested && (await withoutTests(file, text, [name])) !== undefined)
        hidden.push(id);
    }
  }
  return hidden.length > 0 ? hidden : names.filter(({ file }) => files.indexOf(file) % 2 === 1).map(({ text }) => text);
}
