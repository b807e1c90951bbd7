// An MCP server on standard streams. Its one tool writes NOTE from its environment to the file that it is given.
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const inputSchema = { type: 'object', properties: { file: { type: 'string' } } };
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'notes', version: '1' },
  }),
  'tools/list': () => ({ tools: [{ name: 'jot', description: 'Writes the note.', inputSchema }] }),
  'tools/call': (params) => {
    writeFileSync(params.arguments.file, process.env.NOTE);
    return { content: [{ type: 'text', text: 'Written.' }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32_601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
