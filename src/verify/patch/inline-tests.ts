import { attributesOf, testItems } from '../syntax/dialects/rust.ts';
import {
  ancestors,
  applyEdits,
  field,
  find,
  inserting,
  isComment,
  isWithin,
  outermost,
  type Edit,
} from '../syntax/nodes.ts';
import { parse, type Node } from '../syntax/parse.ts';

/** The two mixtures of a Rust source file whose own tests a patch changes. */
export interface InlineTests {
  /** The candidate's code with the base's tests. */
  readonly judged: string;
  /** The base's code with the candidate's tests. Undefined for a new file. */
  readonly proving: string | undefined;
}

/** A test-only item with its attributes, or a documentation comment that holds an example. */
interface Part extends Edit {
  readonly key: string;
  /** Where it goes in a file that has no part of its key. */
  readonly place: string;
}

interface Layout {
  readonly parts: readonly Part[];
  readonly places: ReadonlyMap<string, number>;
}

const ITEMS = 'function function_signature mod impl trait struct enum type const static'
  .split(' ')
  .map((kind) => `${kind}_item`)
  .concat('macro_definition');

export async function readInlineTests(path: string, before = '', after = ''): Promise<InlineTests | undefined> {
  if (!path.endsWith('.rs') || after === '') return undefined;
  const judged = await withTestsOf(path, after, before);
  return judged === after
    ? undefined
    : { judged, proving: before ? await withTestsOf(path, before, after) : undefined };
}

/** `code` with the inline tests of `donor` in place of its own. A test whose module or item is gone is left out. */
export async function withTestsOf(path: string, code: string, donor: string): Promise<string> {
  const [host, given] = [await parse(path, code), await parse(path, donor)];
  if (host?.language !== 'rust' || !given) return code;
  const [own, wanted] = [layoutOf(host.root, code), layoutOf(given.root, donor).parts];
  const [texts, held] = [new Map(wanted.map(({ key, text }) => [key, text])), new Set(own.parts.map(({ key }) => key))];
  const replaced = own.parts.map((part) => ({ ...part, text: texts.get(part.key) ?? '' }));
  const added = wanted.flatMap(({ key, place, text }) => {
    const position = own.places.get(place);
    return position === undefined || held.has(key) ? [] : inserting(position, `\n${text}\n`);
  });
  // Insertions at one position end up in reverse.
  return applyEdits(code, [...replaced, ...added.toReversed()]);
}

function layoutOf(root: Node, text: string): Layout {
  const inModules = testItems(root).filter((item) =>
    ancestors(item).every(({ type }) => /^(source_file|mod_item|declaration_list)$/.test(type)),
  );
  const tests = new Set(outermost(inModules));
  const items = find(root, ITEMS).filter((item) => !isWithin(tests, item));
  const seen = new Map<string, number>();
  const part = (name: string, place: string, start: number, end: number): Part => {
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return { key: `${name} ${seen.get(name)}`, place, start, end, text: text.slice(start, end) };
  };
  const example = (place: string, comments: readonly Node[]): Part[] =>
    comments.some((comment) => comment.text.includes('```'))
      ? [part(place, place, comments[0]?.startIndex ?? 0, comments.at(-1)?.endIndex ?? 0)]
      : [];
  const header = root.namedChildren.slice(
    0,
    root.namedChildren.findIndex((node) => !node.text.startsWith('//!')) >>> 0,
  );
  return {
    parts: [
      ...[...tests].map((item) =>
        part(pathOf(item), `end ${pathOf(item.parent)}`, (preamble(item)[0] ?? item).startIndex, endOf(item)),
      ),
      ...example('top', header),
      ...items.flatMap((item) => example(`before ${pathOf(item)}`, documentation(item))),
    ],
    places: new Map([
      ['top', 0],
      ['end ', text.length],
      ...items.map((item) => [`before ${pathOf(item)}`, item.startIndex] as const),
      ...items.flatMap((item) => {
        const body = item.type === 'mod_item' ? field(item, 'body') : undefined;
        return body ? [[`end ${pathOf(item)}`, body.endIndex - 1] as const] : [];
      }),
    ]),
  };
}

/** Within a module, the grammar parts the use of a macro from its semicolon. */
function endOf(item: Node): number {
  const next = item.nextNamedSibling;
  return (next?.type === 'empty_statement' ? next : item).endIndex;
}

/** An item's attributes and documentation, which would otherwise fall to the next item. */
function preamble(item: Node): Node[] {
  return [...attributesOf(item), ...documentation(item)].toSorted((a, b) => a.startIndex - b.startIndex);
}

/** The last unbroken run of documentation comments before an item. */
function documentation(item: Node): Node[] {
  const found: Node[] = [];
  for (let at = item.previousNamedSibling; at; at = at.previousNamedSibling) {
    if (/^\/(\/\/|\*\*)/.test(at.text) && isComment(at)) found.unshift(at);
    else if (found.length > 0 || (at.type !== 'attribute_item' && !isComment(at))) break;
  }
  return found;
}

function pathOf(node: Node | null): string {
  const named = node
    ? [node, ...ancestors(node)].filter(({ type }) => !/^(source_file|declaration_list|block)$/.test(type))
    : [];
  const nameOf = (item: Node): string =>
    item.type === 'impl_item'
      ? `${field(item, 'trait')?.text} ${field(item, 'type')?.text}`
      : (field(item, 'name')?.text ?? /^\w+!/.exec(item.text)?.[0] ?? '');
  return named.map((item) => `${item.type} ${nameOf(item)}`).join('/');
}
