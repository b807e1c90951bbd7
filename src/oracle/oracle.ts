import { messageOf } from '../base/errors.ts';
import { firstLine } from '../base/text.ts';
import type { Project } from '../project/project.ts';
import type { Finding } from '../verify/finding.ts';
import type { Verifier } from '../verify/verifier.ts';
import { symptomsOf } from './symptoms.ts';

export interface DocsQuestion {
  readonly project: Project;
  readonly verifier: Verifier;
  /** The candidate that the findings are about. */
  readonly tree: string;
  readonly findings: readonly Finding[];
}

/** A section of a briefing. */
export interface DocsSection {
  readonly title: string;
  readonly text: string;
}

/** The documentation of the packages that these failures point at. Never rejects: a run can do without it. */
export async function docsFor({ findings, ...candidate }: DocsQuestion): Promise<DocsSection[]> {
  const symptoms = symptomsOf(findings);
  if (symptoms.length === 0) return [];
  try {
    const { answerSymptoms } = await import('./answer.ts');
    return await answerSymptoms(candidate, symptoms);
  } catch (error) {
    return [{ title: 'Documentation', text: `It could not be looked up: ${firstLine(messageOf(error))}` }];
  }
}
