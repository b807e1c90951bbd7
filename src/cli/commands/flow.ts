import { parseDurationMs } from '../../flows/duration.ts';
import { flowError } from '../../flows/errors.ts';
import { flowStatus, runFlow, settleFlow, type FlowOptions, type RunFlowOptions } from '../../flows/flows.ts';
import { readFlow } from '../../flows/load.ts';
import type { Settlement } from '../../flows/settle.ts';
import { isOverdue, type FlowStatus } from '../../flows/status.ts';
import { renderDiagnostics, renderFlow, renderFlowProgress } from '../render/flow.ts';

const EXIT_CODES: Partial<Record<FlowStatus['state'], number>> = { complete: 0, waiting: 3, unknown: 4 };

interface Reply {
  readonly json: unknown;
  readonly text: string;
  readonly exitCode: number;
}

export async function flowRunCommand(options: RunFlowOptions): Promise<Reply> {
  const status = await runFlow({
    ...options,
    onProgress: (progress) => process.stderr.write(renderFlowProgress(progress)),
  });
  return { json: status, text: renderFlow(status), exitCode: EXIT_CODES[status.state] ?? 1 };
}

export async function flowStatusCommand(options: FlowOptions & { readonly maxAge?: string }): Promise<Reply> {
  const { maxAge } = options;
  const maxAgeMs = maxAge === undefined ? undefined : parseDurationMs(maxAge);
  if (maxAge !== undefined && maxAgeMs === undefined) {
    throw flowError('bad-duration', `--max-age "${maxAge}" is not a length of time`, 'write it as 90s, 15m, 26h or 7d');
  }
  const status = await flowStatus(options);
  const overdue = maxAgeMs !== undefined && isOverdue(status, maxAgeMs, Date.now());
  const text = renderFlow(status) + (overdue ? `\noverdue: no completion within ${maxAge}` : '');
  return { json: { ...status, overdue }, text, exitCode: overdue ? 1 : 0 };
}

export async function flowCheckCommand({ file }: FlowOptions): Promise<Reply> {
  const checked = await readFlow(file);
  if ('flow' in checked)
    return { json: { valid: true, diagnostics: [] }, text: `${file} is a valid flow`, exitCode: 0 };
  return { json: { valid: false, ...checked }, text: renderDiagnostics(checked.diagnostics), exitCode: 2 };
}

export async function flowSettleCommand(options: FlowOptions & Settlement): Promise<Reply> {
  const status = await settleFlow(options);
  return { json: status, text: renderFlow(status), exitCode: 0 };
}
