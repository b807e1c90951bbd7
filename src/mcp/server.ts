import { McpServer, type CallToolResult, type ServerContext } from '@modelcontextprotocol/server';
import { packageVersion } from '../base/assets.ts';
import { RatchetError } from '../base/errors.ts';
import { TOOLS, type CallOptions } from './tools.ts';

export type McpOptions = Omit<CallOptions, 'onStage'>;

const INSTRUCTIONS =
  'Only the verifier says whether a change holds, and only a person approves it. To work the queue, call next, do ' +
  'that task, and call submit. Never skip, weaken or special-case a test.';

/** Ratchet's tools for the user's own agent, ready for any transport. */
export function mcpServer(options: McpOptions = {}): McpServer {
  const server = new McpServer({ name: 'ratchet', version: packageVersion() }, { instructions: INSTRUCTIONS });
  for (const [name, tool] of Object.entries(TOOLS)) {
    const annotations = { readOnlyHint: tool.isReadOnly, destructiveHint: false };
    server.registerTool(name, { description: tool.description, inputSchema: tool.input, annotations }, (input, call) =>
      tool.call(input, optionsOf(call, options)).then(resultOf, errorResult),
    );
  }
  return server;
}

function optionsOf({ mcpReq: request }: ServerContext, { repo, env, sandbox, signal }: McpOptions): CallOptions {
  const progressToken = request._meta?.progressToken;
  let progress = 0;
  const onStage = (message: string): void => {
    if (progressToken === undefined) return;
    progress += 1;
    const sent = request.notify({ method: 'notifications/progress', params: { progressToken, progress, message } });
    // A client that has left cancels the call, and needs no progress.
    sent.catch(() => undefined);
  };
  return { repo, env, sandbox, signal: AbortSignal.any([request.signal, signal ?? request.signal]), onStage };
}

function resultOf(data: object): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: { ...data } };
}

function errorResult(error: unknown): CallToolResult {
  if (!(error instanceof RatchetError)) throw error;
  const { code, message, hint } = error;
  return { ...resultOf({ error: { code, message, hint } }), isError: true };
}
