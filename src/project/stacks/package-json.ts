export type PackageJson = Readonly<Record<string, unknown>>;

/** Undefined where the text is not a JSON object. */
export function parsePackageJson(source: string | undefined): PackageJson | undefined {
  try {
    const value: unknown = JSON.parse(source ?? '');
    return typeof value === 'object' && value !== null ? (value as PackageJson) : undefined;
  } catch {
    return undefined;
  }
}

/** A table of text values, such as `scripts`. */
export function tableOf(manifest: PackageJson | undefined, key: string): Record<string, string> {
  const entries = Object.entries((manifest?.[key] ?? {}) as object);
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

export function requiredPackages(manifest: PackageJson | undefined): Record<string, string> {
  return { ...tableOf(manifest, 'dependencies'), ...tableOf(manifest, 'devDependencies') };
}

/** The scripts that a command may run, directly or through one another. */
export function reachableScripts(command: string, scripts: Readonly<Record<string, string>>): Set<string> {
  const reached = new Set<string>();
  const visit = (text: string): void => {
    if (!/\b(npm|pnpm|yarn|bun|run-[sp]|npm-run-all|concurrently|turbo|nx|lerna|wireit)\b|--run\b/.test(text)) return;
    const words = text.split(/[\s"';&|()]+/).map((word) => word.replace(/^npm:/, '').replace(/^t$/, 'test'));
    const names = (name: string): boolean =>
      words.some((word) => word === name || (word.endsWith('*') && name.startsWith(word.replace(/\*+$/, ''))));
    for (const [name, script] of Object.entries(scripts)) {
      if (reached.has(name) || !(names(name) || names(name.replace(/^(pre|post)/, '')))) continue;
      reached.add(name);
      visit(script);
    }
  };
  visit(command);
  return reached;
}
