import { XmlElement, parseXml } from '@rgrove/parse-xml';
import { plainText } from '../../base/text.ts';
import { MAX_MESSAGE_LENGTH, type Row } from './protocol.ts';
import type { RawReport } from './report.ts';

/** Undefined where the text is no JUnit report. One that is cut off or malformed is a report, and incomplete. */
export function parseJunit(text: string): RawReport | undefined {
  const start = text.search(/<testsuites?[\s>/]/);
  if (start < 0) return undefined;
  const closing = /<\/testsuites?>(?![^]*<\/testsuites?>)/.exec(text);
  try {
    const xml = plainText(text.slice(start, closing ? closing.index + closing[0].length : undefined));
    // Runners escape control characters that XML forbids even when escaped.
    const { root } = parseXml(
      `<all>${xml.replace(/&#(x0*1?[\da-f]|0*([12]?\d|3[01]));/gi, (c) => (/^&#(x0*a|10);$/i.test(c) ? c : ' '))}</all>`,
    );
    return { rows: root ? rowsIn(root, undefined, undefined) : [], isComplete: true };
  } catch {
    return { rows: [], isComplete: false };
  }
}

function childrenOf(element: XmlElement): XmlElement[] {
  return element.children.filter((child) => child instanceof XmlElement);
}

function rowsIn(element: XmlElement, suiteFile: string | undefined, suite: string | undefined): Row[] {
  const { name = '', classname, file = suiteFile, line } = element.attributes;
  if (element.name !== 'testcase') {
    const within = element.name === 'testsuite' ? name : suite;
    return childrenOf(element).flatMap((child) => rowsIn(child, file, within));
  }
  const problem = childrenOf(element).find((child) => child.name === 'failure' || child.name === 'error');
  const isSkipped =
    childrenOf(element).some((child) => child.name === 'skipped') ||
    /^(skipped|notrun|disabled)$/.test(element.attributes['status'] ?? '');
  const message = problem && [problem.attributes['message'], problem.text.trim()].filter(Boolean).join('\n');
  const status = isSkipped ? 'skipped' : problem ? 'failed' : 'passed';
  return [
    {
      file,
      group: classname || suite,
      name,
      status,
      line: Number(line) || undefined,
      message: message?.slice(0, MAX_MESSAGE_LENGTH),
    },
  ];
}
