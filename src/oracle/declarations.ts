import { oncePer } from '../base/memo.ts';
import { IMPORT_STATEMENTS, importsIn } from '../verify/syntax/import-names.ts';
import { field, find, isComment, lineOf, parts } from '../verify/syntax/nodes.ts';
import { parse, type Node, type Parsed } from '../verify/syntax/parse.ts';
import { readText, type InstalledPackage, type PackageFile } from './installed/package.ts';
import { mentionOf } from './similarity.ts';

const MAX_PARSED_FILES = 12;
const MAX_SEARCHED_LENGTH = 32 * 1024 * 1024;
const MAX_COMMENT_LINES = 24;
const MAX_SIGNATURE_LINES = 30;

/** What is asked of a package. With nothing set, an overview. */
export interface Topic {
  readonly owner?: string | undefined;
  readonly name?: string | undefined;
  readonly argument?: string | undefined;
}

export interface Declaration {
  readonly name: string;
  /** The class, interface or namespace that holds it. */
  readonly owner: string | undefined;
  readonly path: string;
  readonly line: number;
  readonly isPublic: boolean;
  /** Its signature and its documentation, with no body. */
  text(): string;
}

const HOLDERS =
  /^((abstract_)?class_(declaration|definition)|(interface|enum|type_alias)_declaration|(internal_)?module|type_spec|(struct|enum|trait|impl|mod)_item)$/;
const LEAVES =
  /^((generator_)?function_(declaration|definition|signature|item|signature_item)|(abstract_)?method_(declaration|definition|signature|elem)|property_signature|(public_)?field_(definition|declaration)|variable_declarator|assignment(_expression)?|(const|var)_spec|type_alias|(const|static|type)_item|macro_definition|enum_variant)$/;
/** What only wraps a declaration, and carries its comment. */
const WRAPPERS =
  /^(export_statement|(ambient|lexical|variable|type|const|var)_declaration|decorated_definition|expression_statement)$/;
/** Code that runs, and declares nothing for a caller. */
const OPAQUE = /^(arrow_function|function_expression|call_expression|call|string|formal_parameters|macro_invocation)$/;

/** The declarations in the package's entry files, and in those that most likely declare one of the words. */
export async function declaredIn(
  { entries, code }: InstalledPackage,
  words: readonly string[],
): Promise<Declaration[]> {
  const mentions = words.map(mentionOf);
  const any = mentions.map(({ source }) => source).join('|');
  const declares = new RegExp(
    String.raw`\b(class|def|function|interface|type|const|fn|struct|enum|trait|func|for|impl)[^\n(]{0,30} (${any})\b|\) (${any})\(`,
  );
  const [likely, possible]: [PackageFile[], PackageFile[]] = [[], []];
  let searchedLength = 0;
  for (const file of words.length > 0 ? code.filter((other) => !entries.includes(other)) : []) {
    const text = await readText(file);
    if (mentions.some((mention) => mention.test(text))) (declares.test(text) ? likely : possible).push(file);
    searchedLength += text.length;
    if (searchedLength > MAX_SEARCHED_LENGTH || likely.length >= MAX_PARSED_FILES) break;
  }
  const files = await parseAll([...entries, ...[...likely, ...possible].slice(0, MAX_PARSED_FILES)]);
  return files.flatMap(declarationsIn);
}

/** The names that can be imported from the module that was asked for. */
export async function exportedBy({ entries }: InstalledPackage): Promise<string[]> {
  const names = (await parseAll(entries)).flatMap((parsed) => {
    const namespace = /^export = (\w+)/m.exec(parsed.text)?.[1];
    const declared = declarationsIn(parsed).filter(({ owner, isPublic }) => isPublic && owner === namespace);
    return [...passedOn(parsed), ...declared.map(({ name }) => name)];
  });
  return [...new Set(names)].filter((name) => /^[A-Za-z$]/.test(name));
}

/** The entry files are asked for their exports and for their declarations. */
const parseFile = oncePer(async (file: PackageFile): Promise<Parsed | undefined> => {
  const parsed = await parse(file.path.replace(/\.pyi$/, '.py'), await readText(file));
  return parsed && { ...parsed, path: file.path };
});

async function parseAll(files: readonly PackageFile[]): Promise<Parsed[]> {
  const parsed: (Parsed | undefined)[] = [];
  for (const file of files.slice(0, 60)) parsed.push(await parseFile(file));
  return parsed.filter((one) => one !== undefined);
}

function passedOn({ root, language, path }: Parsed): string[] {
  if (language === 'javascript') {
    const listed = find(root, 'export_specifier').map(
      (node) => (field(node, 'alias') ?? field(node, 'name'))?.text ?? '',
    );
    const object = find(root, 'assignment_expression').find((node) => field(node, 'left')?.text === 'module.exports');
    const value = field(object, 'right');
    const keys =
      value?.type === 'object'
        ? parts(value).map((node) => (field(node, 'key') ?? field(node, 'name') ?? node).text)
        : [];
    return [...listed, ...keys, ...(/^export default /m.test(root.text) ? ['default'] : [])];
  }
  const top = path.split('/')[0];
  const statements = parts(root).filter(({ type }) => IMPORT_STATEMENTS.includes(type));
  if (language === 'rust')
    return statements
      .filter(({ text }) => text.startsWith('pub use'))
      .flatMap(importsIn)
      .map(({ local }) => local);
  const isOwn = (module: string): boolean => path.includes('__init__') && ['', top].includes(module.split('.')[0]);
  return language === 'python'
    ? statements.flatMap(importsIn).flatMap(({ module, name, local }) => (name && isOwn(module) ? local : []))
    : [];
}

export function declarationsIn(parsed: Parsed): Declaration[] {
  const visit = (node: Node, owner: string | undefined, depth: number): Declaration[] => {
    const [isHolder, isLeaf] = [HOLDERS.test(node.type), LEAVES.test(node.type)];
    const own = isHolder || isLeaf ? describe(parsed, node, owner) : undefined;
    const listed = own && node.type !== 'impl_item' ? [own] : [];
    if (isLeaf || OPAQUE.test(node.type) || depth > 12) return listed;
    return [...listed, ...parts(node).flatMap((child) => visit(child, own?.name ?? owner, depth + 1))];
  };
  return visit(parsed.root, undefined, 0);
}

function describe({ path, language, text }: Parsed, node: Node, holder: string | undefined): Declaration | undefined {
  const named =
    field(node, 'name') ?? field(node, 'left') ?? (node.type === 'impl_item' ? field(node, 'type') : undefined);
  const words = /^[\w$.]+/.exec(named?.text ?? '')?.[0].split('.') ?? [];
  const name = words.pop();
  if (!name || name === 'exports') return undefined;
  const receiver = /(\w+)(\[.*\])?\)$/.exec(field(node, 'receiver')?.text ?? '')?.[1];
  const isAssignedExport = words.includes('exports');
  let outer = node;
  while (outer.parent && WRAPPERS.test(outer.parent.type) && !/^\w+ \(/.test(outer.parent.text.slice(0, 8)))
    outer = outer.parent;
  const start = text.slice(outer.startIndex, outer.startIndex + 20);
  const owner = receiver ?? holder ?? (isAssignedExport ? undefined : words[0]);
  const isPublic = {
    javascript: owner ? !/^(private|protected) /.test(start) : isAssignedExport || /^export (?!default)/.test(start),
    go: /^[A-Z]/.test(name),
    rust: start.startsWith('pub ') || (owner !== undefined && node.type !== 'field_declaration'),
    python: true,
    java: true,
  }[language];
  return {
    name,
    owner,
    path,
    line: lineOf(outer),
    isPublic: isPublic && !name.startsWith('_'),
    text: () => textOf(text, node, outer),
  };
}

function textOf(source: string, node: Node, outer: Node): string {
  const value = field(node, 'value') ?? field(node, 'right');
  const body = field(node, 'body') ?? field(value, 'body');
  const signature = source.slice(outer.startIndex, body?.startIndex ?? outer.endIndex).trimEnd();
  const comments: string[] = [];
  for (let above = outer.previousSibling, row = outer.startPosition.row; above; above = above.previousSibling) {
    if (!(isComment(above) || above.type === 'attribute_item') || above.endPosition.row < row - 1) break;
    comments.unshift(above.text.trimEnd());
    row = above.startPosition.row;
  }
  const first = parts(body)[0]?.firstNamedChild;
  const docstring = node.type.endsWith('_definition') && first?.type === 'string' ? `    ${first.text}` : '';
  const margin = new RegExp(`^[ \\t]{0,${outer.startPosition.column}}`, 'gm');
  const dedented = (text: string): string => text.replace(/\n[^]*/, (rest) => rest.replace(margin, ''));
  return [
    head(comments.join('\n'), MAX_COMMENT_LINES),
    head(signature, MAX_SIGNATURE_LINES),
    head(docstring, MAX_COMMENT_LINES),
  ]
    .filter(Boolean)
    .map(dedented)
    .join('\n');
}

function head(text: string, count: number): string {
  const lines = text.split('\n');
  return (lines.length > count ? [...lines.slice(0, count), '…'] : lines).join('\n');
}
