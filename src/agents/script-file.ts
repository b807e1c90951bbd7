import { readdir, stat } from 'node:fs/promises';
import { dirname, join, posix, resolve } from 'node:path';
import * as z from 'zod';
import { MIB, decodeText, ifPresent, readUserFile } from '../base/files.ts';
import { readYaml } from '../project/yaml-document.ts';
import { mapping, orShort, parseYaml } from '../project/yaml.ts';
import { agentError } from './errors.ts';
import { isTable, valueAt } from '../base/tables.ts';

const MAX_PATCH_BYTES = 64 * MIB;
const DIFF_START = /^(diff --git |--- .*\r?\n\+\+\+ )/m;
const PATCH_NAME = /\.(patch|diff)$/i;
const FORMS = 'give a patch, a folder of patches, or a YAML or JSON list of attempts';

/** What a scripted agent does in one attempt. */
export interface Step {
  readonly patch?: Buffer | undefined;
  /** `null` removes a file. */
  readonly files?: Readonly<Record<string, string | null>>;
  readonly outbox?: Readonly<Record<string, string>> | undefined;
  readonly say?: string | undefined;
}

const content = z.union([z.string(), z.number(), z.boolean()], 'expected text').transform(String);
const stepSchema = z.preprocess(
  (step) => step ?? {},
  orShort(
    'patch',
    mapping({
      patch: z.string().optional(),
      files: z.record(z.string(), content).optional(),
      outbox: z
        .record(z.string().regex(/^\w[\w.-]*$/), content, 'expected plain file names, each with its text')
        .optional(),
      say: content.optional(),
    }),
  ),
);

const listSchema = z.array(stepSchema);

/** @internal Its type names zod, which the package does not ship. */
export const scriptSchema = mapping({ attempts: listSchema });

export async function readScript(path: string): Promise<Step[]> {
  const steps = (await ifPresent(stat(path)))?.isDirectory() ? await readFolder(path) : await readSingleFile(path);
  if (steps.length === 0) throw agentError('bad-script', `${path} holds no attempts`, FORMS);
  return steps;
}

async function readFolder(folder: string): Promise<Step[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const names = entries.filter((entry) => !entry.isDirectory() && !entry.name.startsWith('.')).map(({ name }) => name);
  const named = names.filter((name) => PATCH_NAME.test(name));
  const ordered = (named.length > 0 ? named : names).toSorted(new Intl.Collator('en', { numeric: true }).compare);
  return Promise.all(ordered.map(async (name) => ({ patch: await readPatch(join(folder, name)) })));
}

async function readSingleFile(file: string): Promise<Step[]> {
  const bytes = await readUserFile(file, MAX_PATCH_BYTES);
  const source = decodeText(bytes);
  const isPatch = PATCH_NAME.test(file) || (!/\.(ya?ml|json)$/i.test(file) && DIFF_START.test(source));
  return isPatch ? [{ patch: checkedPatch(bytes, file) }] : readList(source, file);
}

async function readList(source: string, file: string): Promise<Step[]> {
  // `parseYaml` drops `path: null`, which here removes a file.
  const raw = readYaml(source, file).toData();
  if (!Array.isArray(raw) && !isTable(raw)) throw agentError('bad-script', `${file} is no patch and no list`, FORMS);
  const schema = Array.isArray(raw) ? listSchema : scriptSchema.transform(({ attempts }) => attempts);
  const rawSteps = (Array.isArray(raw) ? raw : raw['attempts']) as unknown[];
  const steps = parseYaml(source, file, schema).value.map(async (step, index): Promise<Step> => {
    const where = `attempt ${index + 1} of ${file}`;
    const files = filesOf(valueAt(rawSteps[index], 'files'), step.files ?? {}, where);
    const { patch = '' } = step;
    const isInline = patch.trim() === '' || patch.trim().includes('\n');
    const bytes = isInline
      ? checkedPatch(Buffer.from(patch), where)
      : await readPatch(resolve(dirname(file), patch.trim()));
    return { ...step, files, patch: bytes };
  });
  return Promise.all(steps);
}

function filesOf(raw: unknown, written: Readonly<Record<string, string>>, where: string): Step['files'] {
  const entries = Object.keys(isTable(raw) ? raw : {}).map((path) => {
    if (/^(\/|\.\.?(\/|$))/.test(posix.normalize(path))) {
      throw agentError('bad-script', `${where} names "${path}"`, 'name files by their path inside the repository');
    }
    return [path, written[path] ?? null] as const;
  });
  return Object.fromEntries(entries);
}

async function readPatch(file: string): Promise<Buffer | undefined> {
  return checkedPatch(await readUserFile(file, MAX_PATCH_BYTES), file);
}

/** An empty patch is an attempt that changes nothing. */
function checkedPatch(bytes: Buffer, where: string): Buffer | undefined {
  const text = decodeText(bytes);
  if (text.trim() === '') return undefined;
  if (DIFF_START.test(text)) return bytes;
  throw agentError('bad-script', `${where} is not a patch`, 'write it with `git diff` or `diff -u`');
}
