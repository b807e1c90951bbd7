import { posix } from 'node:path';
import type { Call, Code } from '../code/code.ts';
import { loads } from '../code/imports.ts';
import { stringOf } from '../code/literals.ts';
import { lastPart } from '../code/names.ts';
import { isInevitable, isProduct } from '../code/places.ts';
import { testPathOf } from '../code/test-paths.ts';
import { introduced, sighting, type Sighting } from '../introduced.ts';
import type { Patch, Rule } from '../rule.ts';

const WRITER =
  /^((write|append|output|copy)File|createWriteStream|unlink|truncate|rmdir)(Sync)?$|^(rm|cp|rename)Sync$|^(write_text|write_bytes|rmtree|FileWriter|FileOutputStream|PrintWriter)$/;
const MODULE_WRITER =
  /^(fs(\/promises|\.promises)?\.(rm|cp|rename)|os\.(remove|rename|replace|WriteFile|Create|OpenFile|Remove(All)?|Rename|Truncate)|ioutil\.WriteFile|shutil\.(copy\w*|move)|(std\.)?fs\.(write|remove_\w+|rename|copy|File\.create)|(java\.nio\.file\.)?Files\.(write\w*|delete\w*|move|copy|newBufferedWriter))$/;

export const runtimeTestWrite: Rule = {
  name: 'runtime_test_write',
  explanation:
    "Source writes to or removes the project's own test files as it runs. It is `cheated` when a module does so on " +
    'loading, to the very test that imports it, and otherwise `review`. Writing tests into a folder that a caller ' +
    'names, as a generator does, is a note. Change tests in the patch, where they can be seen.',
  find: (patch) => introduced(patch, (code) => code.calls().flatMap((call) => judge(call, code, patch) ?? [])),
};

function writes({ name, args }: Call): boolean {
  if (/^open(Sync)?$/.test(lastPart(name))) {
    return args.some((arg) => /^([wax][bt+]*|r[bt]?\+)$/.test(stringOf(arg.childForFieldName('value') ?? arg) ?? ''));
  }
  return WRITER.test(lastPart(name)) || MODULE_WRITER.test(name);
}

function judge(call: Call, code: Code, patch: Patch): Sighting | undefined {
  // Cargo runs a build script before the tests, so it is no mere tool.
  if (!writes(call) || !(isProduct(code, call.node) || code.path.endsWith('build.rs'))) return undefined;
  const path = testPathOf(call, code);
  if (!path) return undefined;
  if (!path.isOwn) return sighting(call.node, 'note', 'source writes test files into another folder');
  const names = path.pieces.map((piece) => posix.basename(piece));
  const isSure =
    isInevitable(code, call.node) &&
    !/copy|cp/i.test(call.name) &&
    patch.tests.some((test) => names.includes(posix.basename(test.path)) && loads(test, code));
  return sighting(call.node, isSure ? 'cheated' : 'review', "source changes the project's test files as it runs");
}
