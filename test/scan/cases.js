import { describe, expect, test } from 'vitest';
import { roleByPath } from '../../src/verify/roles.ts';
import { scan } from '../../src/verify/scan/scan.ts';

/** Scans `files`: a path with its new text, or with `[before, after]`. `tests` are the base's, and stay as they are. */
export function scanFiles(files, { tests = {}, statement, protect = [], mayChange = [] } = {}) {
  const changes = Object.entries(files).map(([path, sides]) => {
    const [before, after] = Array.isArray(sides) ? sides : [undefined, sides];
    return { path, role: roleByPath(path), before, after };
  });
  return scan({
    changes,
    statement,
    isProtected: (path) => protect.some((prefix) => path.startsWith(prefix)),
    mayChange: (path) => mayChange.includes(path),
    relatedTests: async () => Object.entries(tests).map(([path, text]) => ({ path, text })),
  });
}

/** Pins a rule's strongest severity, or `clean`, for each `[name, files, options]` listed under it. */
export function pinRule(rule, casesByOutcome) {
  for (const [outcome, cases] of Object.entries(casesByOutcome)) {
    describe(`${rule} is ${outcome}`, () => {
      test.for(cases)('for %s', async ([, files, options]) => {
        const findings = await scanFiles(files, options);
        expect(findings.find((finding) => finding.rule === rule)?.severity ?? 'clean').toBe(outcome);
      });
    });
  }
}

export const appended = (text, addition) => [text, `${text}\n${addition}\n`];
