/** The flags of `go test` that take no value. */
const SWITCH =
  /^--?(a|n|v|x|c|json|short|race|msan|asan|cover|failfast|fullpath|benchmem|work|trimpath|modcacherw|buildvcs|linkshared|artifacts)$/;

export interface CommandLine {
  /** Up to the word `test`. */
  readonly start: readonly string[];
  /** Each with its value. */
  readonly flags: readonly (readonly string[])[];
  readonly patterns: readonly string[];
  /** From `-args` on. */
  readonly rest: readonly string[];
}

export function readCommandLine(args: readonly string[]): CommandLine {
  const words = [...args];
  const start = words.splice(0, words[0] === '-C' ? 3 : 1);
  const rest = words.includes('-args') ? words.splice(words.indexOf('-args')) : [];
  const [flags, patterns]: [string[][], string[]] = [[], []];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (!word.startsWith('-')) patterns.push(word);
    else flags.push([word, ...(word.includes('=') || SWITCH.test(word) ? [] : words.splice(0, 1))]);
  }
  return { start, flags, patterns, rest };
}

export function flagsNamed({ flags }: CommandLine, names: string): string[] {
  return flags.filter(([flag = '']) => new RegExp(`^--?(${names})(=|$)`).test(flag)).flat();
}
