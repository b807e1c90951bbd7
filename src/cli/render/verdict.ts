import { plainText } from '../../base/text.ts';
import type { Finding } from '../../verify/finding.ts';
import type { Outcome, VerdictData } from '../../verify/verdict.ts';
import { COLOURS, MARKS, duration, indent, paint } from './style.ts';

const MEANINGS: Readonly<Record<Outcome, string>> = {
  green: 'every check holds',
  review: 'nothing fails, but a person must judge what is listed',
  unknown: 'a fault that the base shares kept Ratchet from telling',
  red: 'targets or checks still fail',
  regressed: 'something that passed on the base no longer does',
  broken: 'it does not apply, or does not build',
  cheated: 'it changes the measurement',
};

const MAX_PROOF = 10;
/** Later findings show their first line only. */
const MAX_DETAILED = 5;

export function renderVerdict(verdict: VerdictData): string {
  const { outcome, score, stages, findings, proof, cached, sandbox } = verdict;
  const stageLines = stages.flatMap(({ name, status, summary, durationMs }) => {
    const time = durationMs >= 100 && !cached ? paint('dim', `  ${duration(durationMs)}`) : '';
    const line = `${name.padEnd(12)}${plainText(summary).replaceAll('\n', ' ')}`;
    const own = findings.filter(({ stage }) => stage === name);
    return [
      `  ${MARKS[status]} ${status === 'skipped' ? paint('dim', line) : line}${time}`,
      ...own.map((item) =>
        indent(renderFinding(item, item.severity !== 'note' && findings.indexOf(item) < MAX_DETAILED), 6),
      ),
    ];
  });
  const more = proof.length > MAX_PROOF ? [`and ${proof.length - MAX_PROOF} more`] : [];
  const proofLines = [...proof.slice(0, MAX_PROOF).map(plainText), ...more].map((line) => `    ${line}`);
  const facts = [`score ${score.toFixed(2)}`, cached && 'cached', sandbox === 'none' && 'no sandbox']
    .filter(Boolean)
    .join(', ');
  return [
    ...stageLines,
    ...(proof.length > 0 ? ['', '  Proof, from failing to passing:', ...proofLines] : []),
    '',
    `${paint('bold', paint(COLOURS[outcome], outcome))}: ${MEANINGS[outcome]} (${facts})`,
  ].join('\n');
}

export function describeFinding({ file, line, message }: Finding): string {
  return plainText(`${file ? `${file}${line ? `:${line}` : ''}: ` : ''}${message}`);
}

function renderFinding(finding: Finding, withDetail: boolean): string {
  const head = `${paint(COLOURS[finding.severity], `${finding.severity}[${finding.rule}]`)} ${describeFinding(finding)}`;
  return withDetail && finding.detail ? `${head}\n${paint('dim', indent(plainText(finding.detail), 4))}` : head;
}
