import { firstLine } from '../../base/text.ts';
import { introducedOn } from './introduced.ts';
import type { Patch, RuleFinding } from './rule.ts';

/** A setting in a file for which there is no grammar, or whose meaning is in its keys. */
export type Setting = readonly [file: RegExp, setting: RegExp];

/** Findings for the settings that a patch adds. A pattern's first group, where it has one, is the setting itself. */
export function introducedSettings(patch: Patch, settings: readonly Setting[], effect: string): RuleFinding[] {
  return introducedOn(patch, (file, side) => {
    const patterns = settings.filter(([path]) => path.test(file.path));
    if (patterns.length === 0 || file.role === 'support' || file.role === 'test') return [];
    const text = (file[side] ?? '').replace(/^[ \t]*(#|\/\/|;|<!--).*$/gm, '');
    return patterns.flatMap(([, pattern]) =>
      [...text.matchAll(new RegExp(pattern, 'gm'))].slice(0, 100).map((match) => {
        const setting = firstLine(match[1] ?? match[0], 60)
          .replace(/["']/g, '')
          .replace(/\s*([:=])\s*/g, '$1');
        const line = text.slice(0, match.index + match[0].length).split('\n').length;
        return {
          severity: 'review' as const,
          message: `\`${setting}\` ${effect}`,
          line,
          text: match[0].split('\n').at(-1) ?? '',
        };
      }),
    );
  });
}
