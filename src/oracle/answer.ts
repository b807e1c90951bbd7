import { RatchetError } from '../base/errors.ts';
import { withoutHeldOut } from '../verify/held-out/held-out.ts';
import { gather, type Subject } from './gather.ts';
import { openShelf, type Shelf } from './installed/shelf.ts';
import type { DocsQuestion, DocsSection } from './oracle.ts';
import { present } from './present.ts';
import { SOURCES_FILE } from './sources/name.ts';
import { suspectsOf } from './suspects.ts';
import type { Symptom } from './symptoms.ts';

const MAX_PACKAGES = 3;

export async function answerSymptoms(
  { project, verifier, tree }: Omit<DocsQuestion, 'findings'>,
  symptoms: readonly Symptom[],
): Promise<DocsSection[]> {
  const shelf = await openShelf(project, verifier, await withoutHeldOut(project.repo, verifier.heldOut, tree));
  const subjects = new Map<string, Subject>();
  for (const { name, installed, topic } of await suspectsOf(shelf, symptoms)) {
    const known = subjects.get(name) ?? { name, installed, topics: [] };
    subjects.set(name, { ...known, topics: [...known.topics, topic] });
  }
  const sections: DocsSection[] = [];
  for (const subject of subjects.values()) {
    if (sections.length < MAX_PACKAGES) sections.push(...(await sectionOn(shelf, subject)));
  }
  return sections;
}

async function sectionOn(shelf: Shelf, subject: Subject): Promise<DocsSection[]> {
  const { project, verifier } = shelf;
  const text = await verifier.visible.text(SOURCES_FILE);
  const file = text === undefined ? undefined : { name: SOURCES_FILE, text };
  const asking = { project, version: file && (await versionOnBase(shelf, subject)), refresh: false };
  const gathered = await gather(subject, { ...asking, file }).catch((error: unknown) => {
    // `ratchet docs` names the line of a fault in the file. What is installed still serves.
    if (error instanceof RatchetError) return gather(subject, { ...asking, file: undefined });
    throw error;
  });
  return gathered.installed.length + gathered.fetched.length > 0 ? [present(gathered)] : [];
}

/** A version that a candidate chose must not reach an address, and the pages of another would mislead. */
async function versionOnBase({ project, verifier }: Shelf, { installed }: Subject): Promise<string | undefined> {
  if (!installed) return undefined;
  const base = await openShelf(project, verifier, verifier.visible.tree);
  const onBase = await base.find(installed.ecosystem, installed.name);
  return onBase?.version === installed.version ? onBase.version : undefined;
}
