import {
  ancestors,
  callOf,
  type Edit,
  enclosingFunction,
  field,
  parts,
  replacing,
  splitString,
} from '../syntax/nodes.ts';
import type { Language, Node } from '../syntax/parse.ts';

/** The edits that each make one mutant of a node. All keep its type, so that the file still compiles. */
type Mutator = (node: Node, language: Language) => Edit[];

const pairs = (list: string): [string, string][] =>
  list.split(' ').map((pair) => [pair.slice(0, pair.indexOf(':')), pair.slice(pair.indexOf(':') + 1)]);

const OPERATORS = pairs(
  '+:- -:+ *:+ /:* //:* %:* **:* <:<= <:>= <=:< <=:> >:>= >:<= >=:> >=:< ==:!= !=:== ===:!== !==:=== ' +
    '&&:|| ||:&& and:or or:and ??:&& +=:-= -=:+= *=:+= <<:>> >>:<<',
);
const OPPOSITES = pairs(
  'min:max toLowerCase:toUpperCase lower:upper ToLower:ToUpper to_lowercase:to_uppercase floor:ceil Floor:Ceil ' +
    'startsWith:endsWith startswith:endswith HasPrefix:HasSuffix starts_with:ends_with some:every any:all ' +
    'indexOf:lastIndexOf true:false True:False',
).flatMap(([a, b]): [string, string][] => [
  [a, b],
  [b, a],
]);
const REGEX_PIECES: readonly (readonly [RegExp, string])[] = [
  [/(?<![\\[])\^/g, ''],
  [/(?<!\\)\$(?=$|[|)])/g, ''],
  [/(?<=[\])a-zA-Z.])[+*](?![^[]*\])/g, ''],
  [/(?<=\[[^\]]*)(?<!\\)(0-9|a-z|A-Z)/g, '_'],
  [/(?<!\\)\[\^/g, '['],
  [/(?<=\\)[dsw]/g, 't'],
];
const KEEPS_TYPE = /^(trim\w*|[lr]?strip|to(Lower|Upper)Case|lower|upper|replace(All)?|normalize|filter|sorted|abs)$/;
const DYNAMIC_LINK =
  /^(slice|sort|toSorted|reverse|toReversed|map|concat|flat|pad(Start|End)|title|capitalize|casefold)$/;
const WRAPS_ARGUMENT = /^(abs|Abs|sorted|round|floor|ceil|trunc|TrimSpace|Trim|ToLower|ToUpper|ReplaceAll)$/;

const isDynamic = (language: Language): boolean => language === 'javascript' || language === 'python';

const swapped = (node: Node | undefined, table: readonly [string, string][]): Edit[] =>
  table.flatMap(([from, to]) => (node?.text === from ? [replacing(node, to)] : []));

const operator: Mutator = (node, language) => {
  const symbol = field(node, 'operator') ?? field(node, 'operators');
  // Text can be added but not subtracted, and its type is not always in sight.
  const mayBeText =
    symbol?.text.startsWith('+') && (/["'`]/.test(node.text) || (!isDynamic(language) && !isNumeric(node)));
  return mayBeText || field(node, 'left')?.type === 'let_condition' ? [] : swapped(symbol, OPERATORS);
};

function isNumeric(node: Node): boolean {
  return (
    parts(node).some(({ text }) => /^\d/.test(text)) || !/str|char|"/i.test((enclosingFunction(node) ?? node).text)
  );
}

const condition: Mutator = (node, language) => {
  const test = field(node, 'condition') ?? (language === 'python' ? parts(node)[1] : undefined);
  if (!test || test.type.startsWith('let_') || /instanceof \w+ \w|:=/.test(test.text)) return [];
  // The condition stays, since Go refuses unused variables.
  const forms = language === 'python' ? ['and False', 'or True'] : ['&& false', '|| true'];
  const isWrapped = test.type === 'parenthesized_expression';
  return forms.map((form) => replacing(test, isWrapped ? `(${test.text} ${form})` : `(${test.text}) ${form}`));
};

const negation: Mutator = (node) => {
  const operand = parts(node)[0];
  return operand && /^(!|not\b|-(?!\d))/.test(node.text) ? [replacing(node, operand.text)] : [];
};

const number: Mutator = (node) => {
  if (!/^(0|[1-9]\d{0,14})(\.\d+)?$/.test(node.text) || node.parent?.type === 'field_expression') return [];
  const [whole = '', fraction] = node.text.split('.');
  // One less would overflow nothing, but zero has no less.
  const next = Number(whole) > 1 ? Number(whole) - 1 : Number(whole) + 1;
  return [replacing(node, fraction ? `${next}.${fraction}` : String(next))];
};

function regexEdits(start: number, source: string): Edit[] {
  return REGEX_PIECES.flatMap(([piece, text]) =>
    [...source.matchAll(piece)].map(({ 0: found, index }) => ({
      start: start + index,
      end: start + index + found.length,
      text,
    })),
  );
}

const regex: Mutator = (node) => {
  const [pattern, flags] = parts(node);
  const unflagged = ['g', 'i'].flatMap((flag) =>
    flags?.text.includes(flag) ? [replacing(flags, flags.text.replace(flag, ''))] : [],
  );
  return [...regexEdits(pattern?.startIndex ?? 0, pattern?.text ?? ''), ...unflagged];
};

const string: Mutator = (node) => {
  const [open, content] = splitString(node) ?? [];
  if (!open || content === undefined || node.parent?.type === 'expression_statement' || open.endsWith('"""')) return [];
  const start = node.startIndex + open.length;
  const call = callOf(node.parent?.parent);
  const isPattern = /^(re|regexp|Regex|Pattern)\.|^(replaceAll|matches)$/.test(call?.path.join('.') ?? '');
  if (isPattern && call?.args[0]?.id === node.id) return regexEdits(start, content);
  return field(node.parent, 'key')?.id === node.id && !ancestors(node).some(({ type }) => type === 'return_statement')
    ? []
    : [{ start, end: start, text: 'X' }];
};

const call: Mutator = (node, language) => {
  const { name = '', receiver, args = [] } = callOf(node) ?? {};
  const callee = field(node, 'function');
  const nameNode = field(node, 'name') ?? (callee && (parts(callee).at(-1) ?? callee));
  const isOnModule = !receiver || callee?.type === 'scoped_identifier' || /^(Math|math|strings)$/.test(receiver.text);
  const keepsType = (KEEPS_TYPE.test(name) && language !== 'go') || (DYNAMIC_LINK.test(name) && isDynamic(language));
  const kept = isOnModule ? (WRAPS_ARGUMENT.test(name) ? args[0] : undefined) : keepsType ? receiver : undefined;
  const isStatement = node.parent?.type === 'expression_statement' && !/^(super|this)$/.test(name);
  const dropped = { javascript: 'void 0', python: 'pass', java: '', rust: '()', go: `if false { ${node.text} }` }[
    language
  ];
  return [
    ...swapped(nameNode, OPPOSITES),
    ...(kept && !isStatement ? [replacing(node, isOnModule ? `(${kept.text})` : kept.text)] : []),
    ...(isStatement && (language !== 'go' || name !== 'panic') ? [replacing(node, dropped)] : []),
  ];
};

const result: Mutator = (node, language) => {
  const [value] = parts(node);
  if (!value || !isDynamic(language) || /^(null|undefined|none|true|false)$/.test(value.type)) return [];
  return [replacing(value, language === 'python' ? ' None' : ' undefined')];
};

const boolean: Mutator = (node) => swapped(node, OPPOSITES);

const TYPES: readonly (readonly [Mutator, string])[] = [
  [operator, 'binary_expression binary_operator boolean_operator comparison_operator augmented_assignment'],
  [operator, 'augmented_assignment_expression compound_assignment_expr assignment_statement assignment_expression'],
  [condition, 'if_statement if_expression elif_clause ternary_expression conditional_expression'],
  [negation, 'unary_expression unary_operator not_operator'],
  [number, 'number integer float int_literal float_literal integer_literal decimal_integer_literal'],
  [number, 'decimal_floating_point_literal'],
  [string, 'string template_string string_literal interpreted_string_literal raw_string_literal'],
  [regex, 'regex'],
  [boolean, 'true false boolean_literal'],
  [call, 'call call_expression method_invocation'],
  [result, 'return_statement'],
];

/** By node type. */
export const MUTATORS: ReadonlyMap<string, Mutator> = new Map(
  TYPES.flatMap(([mutator, types]) => types.split(' ').map((type) => [type, mutator] as const)),
);
