import { McpServer, type CallToolResult, type ServerContext } from '@modelcontextprotocol/server';
import { packageVersion } from '../base/assets.ts';
import { RatchetError } from '../base/errors.ts';
import { takeTurns } from '../base/turns.ts';
import { plainJson } from '../display/printable.ts';
import { TOOLS, type CallOptions } from './tools.ts';

export type McpOptions = Omit<CallOptions, 'onStage'>;

/** Clients give up on a call after a minute with no progress, and one stage can take longer. */
const PULSE_MS = 10_000;

const INSTRUCTIONS =
  'Only the verifier says whether a change holds, and only a person approves it. To work the queue, call next, do ' +
  'that task, and call submit. Never skip, weaken or special-case a test.';

/** Ratchet's tools for the user's own agent, ready for any transport. */
export function mcpServer(options: McpOptions = {}): McpServer {
  const server = new McpServer(
    { name: 'ratchet', version: packageVersion() },
    { instructions: INSTRUCTIONS, capabilities: { tools: { listChanged: false } } },
  );
  // Agents send calls side by side. They share one checkout, its claim and its plans' numbers.
  const [working, reading] = [takeTurns(), takeTurns()];
  for (const [name, tool] of Object.entries(TOOLS)) {
    const { description, input: inputSchema, effect } = tool;
    const annotations = { readOnlyHint: effect !== 'writes', destructiveHint: false };
    server.registerTool(name, { description, inputSchema, annotations }, (input, call) => {
      const signal = AbortSignal.any([call.mcpReq.signal, options.signal ?? call.mcpReq.signal]);
      return withProgress(call, (onStage) =>
        (effect === 'reads' ? reading : working)(() => {
          signal.throwIfAborted();
          return tool.call(input, { ...options, signal, onStage });
        }),
      ).then(resultOf, errorResult);
    });
  }
  return server;
}

/** Tells a client that asked for it each stage, and the latest again while it lasts. */
async function withProgress<T>(
  { mcpReq: request }: ServerContext,
  work: (onStage: (stage: string) => void) => Promise<T>,
): Promise<T> {
  const progressToken = request._meta?.progressToken;
  let [progress, message, isOver] = [0, 'waiting', false];
  const tell = (stage = message): void => {
    if (progressToken === undefined || isOver || request.signal.aborted) return;
    [progress, message] = [progress + 1, stage];
    const sent = request.notify({ method: 'notifications/progress', params: { progressToken, progress, message } });
    // A client that has left cancels the call, and needs no progress.
    sent.catch(() => undefined);
  };
  const pulse = setInterval(tell, PULSE_MS);
  try {
    return await work(tell);
  } finally {
    isOver = true;
    clearInterval(pulse);
  }
}

function resultOf(data: object): CallToolResult {
  const text = plainJson(data);
  return { content: [{ type: 'text', text }], structuredContent: JSON.parse(text) as Record<string, unknown> };
}

function errorResult(error: unknown): CallToolResult {
  if (!(error instanceof RatchetError)) throw error;
  const { code, message, hint } = error;
  return { ...resultOf({ error: { code, message, hint } }), isError: true };
}
