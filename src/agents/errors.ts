import { RatchetError, errorsOf } from '../base/errors.ts';
import type { Ending } from './agent.ts';

export const AGENT_ERRORS = {
  'no-agent': 'No agent was named, and none of those in the catalogue is on the PATH.',
  'unknown-agent': 'An agent is a name from the catalogue, { acp: COMMAND } or { command: COMMAND }.',
  'agent-missing': 'The program that starts the agent is not installed, or cannot be seen or run inside the sandbox.',
  'agent-adapter-missing':
    'Ratchet drives agents over ACP. This vendor’s own program does not speak it, so an adapter must be installed too.',
  'agent-does-not-start': 'The agent’s program ended, or did not answer, before it had opened an ACP session.',
  'agent-login':
    'The agent is not logged in, or its provider refused the login. Only login files and variables reach the sandbox: a keychain does not.',
  'mcp-variable-unset': 'An MCP server’s env or headers name a ${VARIABLE} that is not set in Ratchet’s environment.',
  'mcp-variable-refused':
    'An agent can read what its MCP servers are given. With the forge’s token or the signing key it could go round the gate.',
  'bad-script': 'What --scripted names must be a patch, a folder of patches, or a YAML or JSON list of attempts.',
} as const;

export const agentError = errorsOf(AGENT_ERRORS);

export function unusable(code: keyof typeof AGENT_ERRORS, message: string, hint: string): Ending {
  return { kind: 'unusable', code, message, hint };
}

export function unusableFor(error: unknown): Ending {
  if (!(error instanceof RatchetError)) throw error;
  return { kind: 'unusable', code: error.code, message: error.message, hint: error.hint };
}
