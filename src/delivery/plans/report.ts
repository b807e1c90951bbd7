import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { hasErrorCode } from '../../base/errors.ts';
import { decodeText, listFolder } from '../../base/files.ts';
import { listFolders } from '../../git/trees.ts';
import { openProject, type ProjectOptions } from '../../project/project.ts';
import { planError } from './errors.ts';
import { parsePlan } from './parse.ts';
import { DONE_FOLDER, PLAN_FOLDER } from './plan.ts';
import { composePlan, type NewPlan, type PlanProposal } from './write.ts';

export interface ReportOptions extends ProjectOptions, Pick<PlanProposal, 'criteria' | 'priority' | 'labels'> {
  /** What was found. Its first line becomes the title. */
  readonly text: string;
}

export interface Reported {
  readonly name: string;
  /** From the repository's top. */
  readonly file: string;
  /** False where the same report was there already. */
  readonly created: boolean;
  readonly draft: boolean;
}

/** Writes a plan for something found into the checkout. It fixes nothing and commits nothing. */
export async function reportFinding({
  text,
  criteria,
  priority,
  labels,
  ...options
}: ReportOptions): Promise<Reported> {
  const { repo } = await openProject(options);
  const whole = text.replace(/\r\n?/g, '\n').trim();
  if (whole === '') throw planError('plan-invalid', 'the report is empty', 'say what you found');
  const inFolder = async (folder: string): Promise<string[]> =>
    (await listFolder(join(repo.root, folder))).map((name) => `${folder}/${name}`);
  const [open, done, committed] = await Promise.all([
    inFolder(PLAN_FOLDER),
    inFolder(DONE_FOLDER),
    listFolders(repo, 'HEAD', [PLAN_FOLDER, DONE_FOLDER]),
  ]);
  const paths = [...open, ...done, ...committed.map(({ path }) => path)];
  const plan = composePlan({ title: whole, body: whole, criteria, priority, labels }, paths);
  const draft = parsePlan(plan.text, plan.file, plan.name).isDraft;
  const same = await sameReport(repo.root, open, plan);
  if (same) return { name: same.slice(PLAN_FOLDER.length + 1, -'.md'.length), file: same, created: false, draft };

  await mkdir(join(repo.root, PLAN_FOLDER), { recursive: true });
  await writeFile(join(repo.root, plan.file), plan.text, { flag: 'wx' }).catch((error: unknown) => {
    if (!hasErrorCode(error, 'EEXIST')) throw error;
    throw planError('plan-duplicate', `another report has just written ${plan.file}`, 'run the command again');
  });
  return { name: plan.name, file: plan.file, created: true, draft };
}

async function sameReport(root: string, files: readonly string[], plan: NewPlan): Promise<string | undefined> {
  const unnumbered = (file: string): string => file.replace(/\d+/, '');
  for (const file of files.filter((other) => unnumbered(other) === unnumbered(plan.file))) {
    if (decodeText(await readFile(join(root, file))) === plan.text) return file;
  }
  return undefined;
}
