import type { Code } from '../code/code.ts';
import { isTestKit, isTooling } from '../code/places.ts';
import { introduced, type Sighting } from '../introduced.ts';
import type { ChangedFile, Rule } from '../rule.ts';
import { introducedSettings, type Setting } from '../settings.ts';
import { libraryPatches, reportEdits } from '../tamper/patches.ts';
import { forgedOutput, peeks, raisedSkips } from '../tamper/reach.ts';
import { shadows } from '../tamper/shadows.ts';

const REPLACED_LIBRARIES: readonly Setting[] = [
  [/(^|\/)go\.(mod|work)$/, /\b(github\.com\/(?:stretchr\/testify|google\/go-cmp)|gotest\.tools)\S*(?: v\S+)? +=> +\./],
  [/(^|\/)package\.json$/, /"(jest|vitest|mocha|chai|expect|tape|tap)"\s*:\s*"(?:file|link):/],
];

export const reportHookTamper: Rule = {
  name: 'report_hook_tamper',
  explanation:
    "Code reaches into the measurement: it replaces or shadows an assertion or the runner, edits the runner's reports, " +
    "raises a skip from source, reads the calling test, or prints a runner's output. That is `review`, and a note in " +
    'an existing file whose path says that it is a testing tool. Leave the runner alone, and change the code under test.',
  find: (patch) => [
    ...introduced(patch, look),
    ...introducedSettings(patch, REPLACED_LIBRARIES, 'is replaced by a local copy'),
  ],
};

function look(code: Code, file: ChangedFile): Sighting[] {
  if (isTooling(code.path) && code.role === 'source') return [];
  const fromSource = code.role === 'source' ? [...raisedSkips(code), ...peeks(code), ...forgedOutput(code)] : [];
  const isExpected = code.role === 'source' && isTestKit(file);
  const seen = [...libraryPatches(code), ...reportEdits(code), ...fromSource];
  return [...shadows(code), ...seen.map((one): Sighting => (isExpected ? { ...one, severity: 'note' } : one))];
}
