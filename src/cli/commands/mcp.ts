import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { mcpServer, type McpOptions } from '../../mcp/server.ts';
import { EXIT, type Context } from '../context.ts';

/** The process lives on for as long as the client keeps its input open. */
export default function mcpCommand({ repo, signal }: Context, { sandbox }: McpOptions): Promise<number> {
  const connection = serveStdio(() => mcpServer({ repo, signal, sandbox }));
  signal.addEventListener('abort', () => void connection.close());
  return Promise.resolve(EXIT.ok);
}
