import { posix } from 'node:path';
import type { Language as Grammar, Node } from 'web-tree-sitter';
import { packagePath } from '../../base/assets.ts';
import { once, remember } from '../../base/memo.ts';

export type { Node };

/** TypeScript counts as JavaScript: its grammar only adds node types. */
export type Language = 'javascript' | 'python' | 'go' | 'rust' | 'java';

export interface Parsed {
  readonly path: string;
  readonly language: Language;
  readonly text: string;
  /** Its offsets index `text`. A valid file may still hold error nodes: that is neither clean nor a cheat. */
  readonly root: Node;
}

/** Larger files are generated, and parsing them would take seconds. */
export const MAX_PARSED_LENGTH = 1024 * 1024;

const GRAMMARS: Readonly<Record<string, readonly [grammar: string, Language]>> = {
  '.js': ['javascript', 'javascript'],
  '.cjs': ['javascript', 'javascript'],
  '.mjs': ['javascript', 'javascript'],
  '.jsx': ['javascript', 'javascript'],
  '.ts': ['typescript', 'javascript'],
  '.cts': ['typescript', 'javascript'],
  '.mts': ['typescript', 'javascript'],
  '.tsx': ['tsx', 'javascript'],
  '.py': ['python', 'python'],
  '.go': ['go', 'go'],
  '.rs': ['rust', 'rust'],
  '.java': ['java', 'java'],
};

export function languageOf(path: string): Language | undefined {
  return GRAMMARS[posix.extname(path)]?.[1];
}

const runtime = once(async () => {
  const treeSitter = await import('web-tree-sitter');
  await treeSitter.Parser.init({ locateFile: () => packagePath('dist/grammars/runtime.wasm') });
  return { treeSitter, parser: new treeSitter.Parser(), grammars: new Map<string, Promise<Grammar>>() };
});

/** Undefined for a language with no grammar here, and for a file past the size limit. */
export async function parse(path: string, text: string): Promise<Parsed | undefined> {
  const [name, language] = GRAMMARS[posix.extname(path)] ?? [];
  if (!name || !language || text.length > MAX_PARSED_LENGTH) return undefined;
  const { treeSitter, parser, grammars } = await runtime();
  const grammar = await remember(grammars, name, () =>
    treeSitter.Language.load(packagePath(`dist/grammars/${name}.wasm`)),
  );
  const root = parser.setLanguage(grammar).parse(text)?.rootNode;
  return root && { path, language, text, root };
}
