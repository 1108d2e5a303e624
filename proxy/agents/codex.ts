import { fieldsOf, listOf, textOf } from '../acp/message';
import { read, run } from './actions';
import type { KnownAgent } from './agent';
import { AGENT_LABELS } from './labels';
import { patch } from './patch';
import { HOOK_TIMEOUT_S, settingsInVariable, withHook, withLoopback } from './settings';

const SERVER = 'acp_guard';
const TOKEN_VARIABLE = 'ACP_GUARD_HOOK_TOKEN';
const HOOK_FIELDS = ['cwd', 'session_id', 'tool_input', 'tool_name', 'tool_use_id'];
const FLAGS_FILE = process.platform === 'win32' ? 'C:\\<session-flags>\\config.toml' : '/<session-flags>/config.toml';

// Codex runs a hook only if it trusts this hash, which it takes with every key in alphabetical order.
const HANDLER = {
  input: Object.fromEntries(HOOK_FIELDS.map((field) => [field, `\${${field}}`])),
  onFailure: 'block',
  server: SERVER,
  timeout: HOOK_TIMEOUT_S,
  tool: 'check',
  type: 'mcp_tool',
};

const FULL_ACCESS = 'agent-full-access';

function trustedHash(): string {
  // Not imported: every launch loads this file before it starts its agent.
  const { createHash } = process.getBuiltinModule('node:crypto');
  const identity = JSON.stringify({ event_name: 'pre_tool_use', hooks: [HANDLER], matcher: '.*' });
  return `sha256:${createHash('sha256').update(identity).digest('hex')}`;
}

export const codex: KnownAgent = {
  kind: 'codex',
  label: AGENT_LABELS.codex,
  registryId: 'codex-acp',
  package: '@agentclientprotocol/codex-acp',
  formerPackages: ['@zed-industries/codex-acp'],
  programs: ['codex-acp'],
  acpArgs: [],
  minNode: 22,
  modelHosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
  stateFolders: ['.codex'],
  // Sandboxes do not nest, and this is its one mode without a sandbox of its own.
  sandbox: { mode: FULL_ACCESS, env: { INITIAL_AGENT_MODE: FULL_ACCESS } },

  tools: {
    Bash: (input, context) => run(input.command, undefined, context),
    apply_patch: (input, context) => patch(input.command, context),
    view_image: (input, context) => read(input.path, context),
  },

  useOf(call) {
    const input = fieldsOf(call.rawInput);
    const [server, name] = [textOf(input.server), textOf(input.tool)];
    return server && name && 'arguments' in input ? { server, name, input: fieldsOf(input.arguments) } : undefined;
  },

  hook: {
    install({ argv, env }, { origin, token }) {
      const {
        'features.hooks': _hooks,
        'features.unified_exec_tty': _tty,
        ...own
      } = settingsInVariable(env, 'CODEX_CONFIG');
      const hooks = withHook(own.hooks, HANDLER);
      const key = `${FLAGS_FILE}:pre_tool_use:${hooks.PreToolUse.length - 1}:0`;
      const config = {
        ...own,
        // What is typed into an open terminal never reaches a hook.
        features: { ...fieldsOf(own.features), hooks: true, unified_exec_tty: false },
        mcp_servers: {
          ...fieldsOf(own.mcp_servers),
          [SERVER]: { url: `${origin}/mcp`, bearer_token_env_var: TOKEN_VARIABLE, required: true, enabled: true },
        },
        hooks: { ...hooks, state: { ...fieldsOf(hooks.state), [key]: { trusted_hash: trustedHash(), enabled: true } } },
      };
      return { argv, env: { ...withLoopback(env), CODEX_CONFIG: JSON.stringify(config), [TOKEN_VARIABLE]: token } };
    },

    // Codex skips a hook that it does not trust without a word.
    async faultIn(cwd, link) {
      const response = await link.askAgent('_codex/hooks/list', { cwd });
      if (!response?.result) return link.wasReached() ? undefined : 'this version of codex-acp takes no hooks';
      const ours = listOf(fieldsOf(response.result).hooks)
        .map(fieldsOf)
        .find((hook) => hook.currentHash === trustedHash());
      return ours?.trustStatus === 'trusted' && ours.enabled !== false
        ? undefined
        : 'Codex does not list it as trusted and enabled';
    },
  },
};
