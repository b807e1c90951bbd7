import { createRequire } from 'node:module';
import { onTestFinished } from 'vitest';
import { packagePath } from '../../src/base/assets.ts';

const KEY = 'dummy-key-for-the-scripted-model';

/** How a user points each real agent at a model on `url`, and the tool call with which it writes a file. */
export const REAL_AGENTS = {
  claude: {
    tools: 'agents',
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_MAX_RETRIES: '0',
      ENABLE_TOOL_SEARCH: 'false',
    }),
    write: (path, content) => ['Write', { file_path: path, content }],
  },
  gemini: {
    tools: 'agents',
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_MODEL: 'gemini-2.5-pro' }),
    home: () => ({ '.gemini/settings.json': JSON.stringify({ general: { maxAttempts: 1 } }) }),
    write: (path, content) => ['write_file', { file_path: path, content }],
  },
  codex: {
    tools: 'more-agents',
    node: '.tools/node22',
    env: () => ({ SCRIPTED_KEY: KEY }),
    home: (url) => ({
      '.codex/config.toml': `model_provider = "scripted"\nmodel = "scripted"\n[model_providers.scripted]
name = "scripted"\nbase_url = "${url}/v1"\nenv_key = "SCRIPTED_KEY"\nwire_api = "responses"
request_max_retries = 0\nstream_max_retries = 0\n`,
    }),
    write: (path, content) => ['exec_command', { cmd: `cat > ${path} <<'END'\n${content}END` }],
  },
  opencode: {
    tools: 'more-agents',
    env: () => ({ SCRIPTED_KEY: KEY, OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_DEFAULT_PLUGINS: '1' }),
    home: (url) => {
      const options = { baseURL: `${url}/v1`, apiKey: '{env:SCRIPTED_KEY}' };
      const provider = { scripted: { npm: '@ai-sdk/openai-compatible', options, models: { one: {} } } };
      return { '.config/opencode/opencode.json': JSON.stringify({ provider, model: 'scripted/one' }) };
    },
    write: (path, content) => ['write', { filePath: path, content }],
  },
  copilot: {
    tools: 'more-agents',
    env: (url) => ({
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_TYPE: 'openai',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: 'scripted',
    }),
    write: (path, content) => ['create', { path, file_text: content }],
  },
};

const usage = {
  input_tokens: 1000,
  output_tokens: 100,
  promptTokenCount: 1000,
  candidatesTokenCount: 100,
};

async function startModel(respond) {
  const { LLMock } = createRequire(packagePath('.tools/agents/'))('@copilotkit/aimock');
  const model = new LLMock({ host: '127.0.0.1', port: 0 });
  model.on({ predicate: () => true }, respond);
  await model.start();
  onTestFinished(() => model.stop());
  return model.url;
}

/** A model that makes these tool calls in turn, then says that it is done. An MCP tool is named by its end. */
export function modelThatCalls(...calls) {
  return startModel(({ tools = [], messages }) => {
    const [wanted, input] = calls[messages.filter(({ role }) => role === 'tool').length] ?? [];
    const offered = tools.map((tool) => tool.function.name);
    // Agents' side calls offer no tools.
    const name = offered.find((one) => one === wanted) ?? offered.find((one) => one.endsWith(`_${wanted}`));
    return name ? { toolCalls: [{ name, arguments: JSON.stringify(input) }], usage } : { content: 'Done.', usage };
  });
}

export function modelThatRefuses(status) {
  const type = status === 401 ? 'authentication_error' : 'rate_limit_error';
  return startModel({ error: { message: 'Refused.', type }, status });
}
