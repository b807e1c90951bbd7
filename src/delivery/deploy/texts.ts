import { list, paragraphs, subsection } from '../../base/markdown.ts';
import type { StepResult } from '../../receipts/evidence.ts';
import { MAX_LISTED, cell, code, fenced } from '../markup.ts';
import type { Shipment } from './shipment.ts';
import { AFTER_DEPLOY } from './steps/decide.ts';
import { OUTPUT_FILE, type Tried } from './steps/run.ts';

const HEADING = 'Testing steps';

const STATUS_WORDS: Readonly<Record<StepResult['status'], string>> = {
  passed: 'passed',
  failed: '**failed**',
  unknown: '**could not run**',
  skipped: 'skipped',
  'not-configured': 'not configured',
  'not-run': 'not run',
};

export function stepsTable(steps: readonly StepResult[]): string {
  const rows = steps.map(({ name, status, reason, isAgentsWord, evidence }) => {
    const isLater = status === 'not-run' && AFTER_DEPLOY.some((later) => later === name);
    const result = `${STATUS_WORDS[status]}${isLater ? ' (follows a deployment)' : ''}`;
    const ran = evidence && `${cell(evidence.command)} exited ${evidence.exit} on ${evidence.commit.slice(0, 12)}`;
    return `| ${name} | ${result} | ${isAgentsWord ? 'the agent says ' : ''}${cell(reason)} | ${ran ?? ''} |`;
  });
  return ['| Step | Result | Why | Evidence |', '| --- | --- | --- | --- |', ...rows].join('\n');
}

/** For a pull request's body. */
export function testingText(shipment: Shipment): string {
  return paragraphs(gateText(shipment), subsection(HEADING, stepsTable(shipment.steps)));
}

/** The body with its table brought up to date. */
export function withSteps(body: string, steps: readonly StepResult[]): string {
  const table = new RegExp(String.raw`^### ${HEADING}\s+(\|.*\r?\n)*\|.*`, 'm');
  return body.replace(table, () => subsection(HEADING, stepsTable(steps)));
}

export function gateText({ gate, concerns }: Shipment): string {
  if (gate !== 'after-deploy') return '';
  if (concerns.length === 0) return 'The gate is after deployment: Ratchet merges this once the host’s checks pass.';
  return paragraphs(
    'Ratchet deploys this only after a person merges it, or approves this commit:',
    list(concerns.map(code), MAX_LISTED),
  );
}

export interface Shown {
  readonly steps: readonly StepResult[];
  /** Those whose files are shown. */
  readonly fresh: readonly StepResult[];
  readonly urls: ReadonlyMap<string, string>;
  readonly run: string;
  readonly head: string;
}

export function evidenceText({ steps, fresh, urls, run, head }: Shown): string {
  const files = fresh.flatMap(({ name: step, evidence }) =>
    (evidence?.files ?? [])
      .filter(({ name }) => name !== OUTPUT_FILE)
      .map(({ name, sha256 }) => {
        const url = urls.get(sha256);
        const picture = url && /\.(png|jpe?g|gif|webp)$/i.test(name) ? `\n\n![${name}](${url})` : '';
        return `${step}: ${url ? `[${code(name)}](${url})` : code(name)}, SHA-256 \`${sha256}\`${picture}`;
      }),
  );
  const where = fresh.find(({ evidence }) => evidence)?.evidence?.environment;
  const ran = where
    ? `Ran on ${where.platform}, sandbox ${where.sandbox}${where.url ? `, against ${where.url}` : ''}. `
    : '';
  return paragraphs(stepsTable(steps), ...files, `${ran}Receipt \`${head}\`; check it with \`ratchet audit ${run}\`.`);
}

export function describeBad({ step, ending }: Tried): string {
  return `the step ${step.name} ${ending}`;
}

export function stuckText(reason: string, isUndoing: boolean): string {
  const ways = isUndoing
    ? 'Comment `@ratchet retry` to try again, or `@ratchet accept` to keep the change. If you revert it by hand, close this item.'
    : 'Comment `@ratchet retry` to try again, `@ratchet reject` to revert the change, or `@ratchet accept` to keep it as it is.';
  return paragraphs('This needs a person. Until then Ratchet merges nothing else.', fenced(reason), ways);
}
