import { plainText } from '../base/text.ts';
import type { Finding } from '../verify/finding.ts';

export type Ecosystem = 'javascript' | 'python' | 'go' | 'rust';

/** A failure that may come from a wrong belief about a package. Its words are a test's, and are only ever looked up. */
export interface Symptom {
  readonly ecosystem: Ecosystem;
  /** As an import would name it. */
  readonly module?: string | undefined;
  /** The type or object that lacks `name`. */
  readonly owner?: string | undefined;
  /** With no module and no name, the calls on the finding's line are meant. */
  readonly name?: string | undefined;
  readonly argument?: string | undefined;
  /** A member of `undefined`, which points at a package only where an import is read directly. */
  readonly member?: string | undefined;
  /** Where it was met. `line` is in the first. */
  readonly files: readonly string[];
  readonly line: number | null;
}

const MAX_SYMPTOMS = 12;
const MAX_FINDINGS = 200;
const MAX_LINE_LENGTH = 500;
const MAX_DETAIL_LENGTH = 20_000;

/** A compiler names the place before its complaint or, like Rust’s, on the next line. */
const PLACE = /^\s*(?:--> )?(?:\.\/)?(\w[^\s:(]*\.\w+)[:(](\d+)/;

/** In the patterns, `<name>` is an identifier and `<module>` is a specifier; `"` is any quotes. */
const PATTERNS: Readonly<Record<Ecosystem, readonly string[]>> = {
  javascript: [
    String.raw`module "<module>" does not provide an export named "<name>"`,
    String.raw`Named export "<name>" not found. The requested module "<module>"`,
    String.raw`"<module>" has no exported member (?:named )?"<name>"`,
    String.raw`"<module>" (?:has no default export|declares "<name>" locally)`,
    String.raw`No matching export in "<module>" for import "<name>"`,
    String.raw`"<name>" is not exported by "<module>"`,
    String.raw`subpath "\./(?:\S*/)?<name>\S*" is not defined by "exports" in <module>`,
    String.raw`Missing "\./(?:\S*/)?<name>\S*" specifier in "<module>"`,
    String.raw`"\./(?:\S*/)?<name>\S*" is not exported under .* from package <module>`,
    String.raw`(?:"exports" main defined in|require\(\) of ES Module) <module>`,
    String.raw`(?:Cannot find (?:module|package)|(?:Failed to|Could not) resolve(?: import)?) "<module>"`,
    String.raw`\b(?:<owner>\.)?<name>\)? is not a (?:function|constructor)`,
    String.raw`Class constructor <name> cannot be invoked without`,
    String.raw`Cannot read properties of undefined \(reading "<member>"`,
    String.raw`Property "<name>" does not exist on type "(?:typeof import\("<module>"|(?:typeof )?<owner>)`,
    String.raw`"<argument>" does not exist in type "(?:Partial<|Readonly<)?<owner>`,
    String.raw`\b(?:<owner>\.)?<name>(?:\(\))?"? (?:is|was|has been) (?:removed|renamed|deprecated|no longer)`,
    String.raw`(?:Unknown|Invalid|Unrecognized|Unsupported|Unexpected) (?:option|argument|parameter)s?:? "<argument>"`,
    String.raw`Expected [\w -]+ arguments?, but got|No overload matches|expression is not (?:callable|constructable)`,
  ],
  python: [
    String.raw`cannot import name "<name>" from "<module>"`,
    String.raw`No module named "<module>"`,
    String.raw`[Mm]odule "<module>" has no (?:attribute )?"<name>"`,
    String.raw`(?:"(?:type\[)?<owner>[^"' ]*" (?:object )?|Module )has no attribute "<name>"`,
    String.raw`\b(?:<owner>\.)?<name>\(\) got (?:an unexpected keyword|multiple values for(?: keyword)?) argument "<argument>"`,
    String.raw`\b(?:<owner>\.)?<name>\(\) (?:missing \d+ required|takes (?:no|\d|from|exactly|at))`,
    String.raw`Unexpected keyword argument "<argument>" for "<name>"(?: of "<owner>")?`,
    String.raw`(?:Too (?:many|few) (?:positional )?arguments for|Missing \w+ arguments? .* (?:call to|for)) "<name>"`,
    String.raw`(?:Error|Warning): "?(?:<owner>\.)*<name>(?:\(\))?"? (?:is|was|has been) (?:removed|renamed|deprecated)`,
  ],
  go: [
    String.raw`undefined: <owner>\.<name>`,
    String.raw`undefined \(type \*?(?:\S*\.)?<owner>\S* has no field or method <name>`,
    String.raw`(?:(?:not enough|too many) arguments in call to|variables? but) (?:\S*\.)?<name>`,
    String.raw`unknown field "?<argument>"? in struct literal of type (?:\S*\.)?<owner>`,
    String.raw`(?:no required module provides|does not contain) package <module>`,
  ],
  rust: [
    String.raw`unresolved imports? "<module>::<name>"`,
    String.raw`(?:cannot|could not) find [\w, ]*"<name>" in (?:crate |module )?"<module>"`,
    String.raw`no [\w, ]+ named "<name>" found for [\w ]+ "&?(?:mut )?(?:\w+::)*<owner>`,
    String.raw`struct "(?:\w+::)*<owner>\S*" has no field named "<argument>"`,
    String.raw`this (?:function|method) takes \d+ arguments?`,
  ],
};

function compile(pattern: string): RegExp {
  return new RegExp(
    pattern
      .replace(
        /(\[\^[^\]]*\])|"(\??)/g,
        (_all, set?: string, optional?: string) => set ?? `["'\`]${optional ? '{0,2}' : '{1,2}'}`,
      )
      .replace('<module>', String.raw`(?<module>[^\s"'${'`'}]+)`)
      .replace(/<(name|owner|argument|member)>/g, String.raw`(?<$1>[A-Za-z_$$][\w$$]*)`),
  );
}

const MATCHERS = Object.entries(PATTERNS).flatMap(([ecosystem, patterns]) =>
  patterns.map((pattern) => ({ ecosystem: ecosystem as Ecosystem, expression: compile(pattern) })),
);

/** The failures that look like the outside world. Reads nothing but the findings. */
export function symptomsOf(findings: readonly Finding[]): Symptom[] {
  const found = new Map<string, Symptom>();
  const failures = findings.filter(({ severity }) => severity !== 'note').slice(0, MAX_FINDINGS);
  for (const { file, line, message, detail = '' } of failures) {
    const lines = plainText(`${message}\n${detail.slice(-MAX_DETAIL_LENGTH)}`)
      .split('\n')
      .map((text) => text.slice(0, MAX_LINE_LENGTH));
    for (const [index, text] of lines.entries()) {
      const words = read(text);
      if (!words) continue;
      const [, named, number] = PLACE.exec(text) ?? PLACE.exec(lines[index + 1] ?? '') ?? [];
      const place = {
        files: [named, file].filter((path) => typeof path === 'string'),
        line: named ? Number(number) : line,
      };
      const key = JSON.stringify([words, Object.keys(words).length === 1 && place]);
      if (!found.has(key)) found.set(key, { ...words, ...place });
    }
  }
  return [...found.values()].slice(0, MAX_SYMPTOMS);
}

function read(line: string): Omit<Symptom, 'files' | 'line'> | undefined {
  for (const { ecosystem, expression } of MATCHERS) {
    const match = expression.exec(line);
    if (!match) continue;
    const module = match.groups?.['module']?.replace(/^.*\bnode_modules\/(@types\/)?/, '');
    const isOwn = module !== undefined && /^(\.|\/|(crate|self|super)(::|$))/.test(module);
    return isOwn ? undefined : { ecosystem, ...match.groups, ...(module && { module }) };
  }
  return undefined;
}
