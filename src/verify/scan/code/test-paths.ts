import { field } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Call, Code } from './code.ts';
import { namesIn, stringsIn } from './origins.ts';

const TEST_PATH =
  /^\S*((^|[/\\])(tests?|specs?|__tests__|__snapshots__|testdata)([/\\]|$)|[._](test|spec)\.\w+$|(^|\/)test_[^/]*\.py$|conftest\.py$|Test\.java$)/;
const OWN_FOLDER = /^(__dirname|__filename|__file__|import\.meta|env!|runtime\.Caller)/;
const CURRENT_FOLDER = /cwd|Getwd|current_dir/;

export interface TestPath {
  readonly pieces: readonly string[];
  /** It is in this project, and not in a folder that a caller names. */
  readonly isOwn: boolean;
}

/** The test file or folder that a call on the file system is about. */
export function testPathOf({ node, name, args }: Call, code: Code): TestPath | undefined {
  const receiver = field(field(node, 'function'), 'object') ?? field(node, 'object');
  const isOnPath =
    /\.(write_\w+|read_\w+|unlink|touch|open|delete)$/.test(name) && !/^(fs|os|io|std|Files)\b/.test(name);
  const places = isOnPath && receiver ? [receiver] : args.slice(0, /copy|rename|move|replace|cp/i.test(name) ? 2 : 1);
  for (const place of places) {
    const pieces = stringsIn(place, code);
    if (!pieces.some((piece) => TEST_PATH.test(piece))) continue;
    const names = namesIn(place, code);
    const isAnchored = names.some((one) => OWN_FOLDER.test(one));
    return {
      pieces,
      isOwn: isAnchored || (!dependsOnCaller(place, code) && !names.some((one) => CURRENT_FOLDER.test(one))),
    };
  }
  return undefined;
}

function dependsOnCaller(place: Node, code: Code): boolean {
  return namesIn(place, code).some((name) => code.variables().has(name) || /^(this|self)\b|te?mp|OUT_DIR/i.test(name));
}
