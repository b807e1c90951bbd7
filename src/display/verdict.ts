import { plainText } from '../base/text.ts';
import { placedMessage, type Finding } from '../verify/finding.ts';
import type { Outcome, Stage, VerdictData } from '../verify/verdict.ts';
import { COLOURS, duration, indent, type Paint } from './style.ts';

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

export function marksOf(paint: Paint): Readonly<Record<Stage['status'], string>> {
  return {
    passed: paint('green', '✓'),
    failed: paint('red', '✗'),
    review: paint('yellow', '?'),
    unknown: paint('yellow', '!'),
    skipped: paint('dim', '·'),
  };
}

export function describeVerdict(verdict: VerdictData, paint: Paint): string {
  return `${describeStages(verdict, paint)}\n\n${describeOutcome(verdict, paint)}`;
}

/** Each stage with its findings, and then the proof. */
export function describeStages(
  verdict: VerdictData,
  paint: Paint,
  stages: readonly (Omit<Stage, 'name'> & { readonly name: string })[] = verdict.stages,
): string {
  const { findings, proof, cached } = verdict;
  const marks = marksOf(paint);
  const stageLines = stages.flatMap(({ name, status, summary, durationMs }) => {
    const time = durationMs >= 100 && !cached ? paint('dim', `  ${duration(durationMs)}`) : '';
    const line = `${name.padEnd(12)}${plainText(summary).replaceAll('\n', ' ')}`;
    const own = findings.filter(({ stage }) => stage === name);
    return [
      `  ${marks[status]} ${status === 'skipped' ? paint('dim', line) : line}${time}`,
      ...own.map((item) =>
        indent(renderFinding(item, item.severity !== 'note' && findings.indexOf(item) < MAX_DETAILED, paint), 6),
      ),
    ];
  });
  const more = proof.length > MAX_PROOF ? [`and ${proof.length - MAX_PROOF} more`] : [];
  const proofLines = [...proof.slice(0, MAX_PROOF).map(plainText), ...more].map((line) => `    ${line}`);
  return [...stageLines, ...(proof.length > 0 ? ['', '  Proof, from failing to passing:', ...proofLines] : [])].join(
    '\n',
  );
}

export function describeOutcome({ outcome, score, cached, sandbox }: VerdictData, paint: Paint): string {
  const facts = [`score ${score.toFixed(2)}`, cached && 'cached', sandbox === 'none' && 'no sandbox']
    .filter(Boolean)
    .join(', ');
  return `${paint('bold', paint(COLOURS[outcome], outcome))}: ${MEANINGS[outcome]} (${facts})`;
}

export function describeFinding(finding: Finding): string {
  return plainText(placedMessage(finding));
}

function renderFinding(finding: Finding, withDetail: boolean, paint: Paint): string {
  const head = `${paint(COLOURS[finding.severity], `${finding.severity}[${finding.rule}]`)} ${describeFinding(finding)}`;
  const detail = withDetail && finding.detail ? plainText(finding.detail).split('\n') : [];
  return [head, ...detail.map((line) => line && `    ${paint('dim', line)}`)].join('\n');
}
