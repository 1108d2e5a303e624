import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Fields, fieldsOf, listOf, textOf } from '../acp/message';
import { fetchUrl, read, rewrite, run, search, useNamed, write } from './actions';
import type { HookLink, KnownAgent, Tool } from './agent';
import { edit, editNotebook, type Fragment } from './edits';
import { AGENT_LABELS } from './labels';
import { HOOK_TIMEOUT_S, homeOf, readSettings, withHook, withLoopback } from './settings';

const shell: Tool = (input, context) => run(input.command, undefined, context);

function fragmentOf(value: unknown): Fragment {
  const { old_string: from, new_string: to, replace_all: all } = fieldsOf(value);
  return { from, to, all };
}

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

function managedSettings(): Readonly<Fields> {
  return readSettings(join(MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code', 'managed-settings.json'));
}

/** Each key but `hooks` undoes one way in which a project's settings could switch the hook off. */
function withGuard(settings: Readonly<Fields>, cwd: string, { origin, token, launch: { env } }: HookLink): Fields {
  const files = [
    join(env.CLAUDE_CONFIG_DIR ?? join(homeOf(env), '.claude'), 'settings.json'),
    ...['settings.json', 'settings.local.json'].map((name) => join(cwd, '.claude', name)),
  ];
  // These lists add up, and where there was none ours alone would shut out the user's own HTTP hooks.
  const limited = [settings, managedSettings(), ...files.map(readSettings)].some(
    (source) => source.allowedHttpHookUrls,
  );
  const headers = { Authorization: `Bearer ${token}` };
  return {
    ...settings,
    disableAllHooks: false,
    allowedHttpHookUrls: [...listOf(settings.allowedHttpHookUrls), limited ? `${origin}/*` : '*'],
    env: { ...fieldsOf(settings.env), CLAUDE_CODE_SIMPLE: '0', CLAUDE_CODE_SAFE_MODE: '0' },
    hooks: withHook(settings.hooks, {
      type: 'http',
      url: `${origin}/hook`,
      headers,
      timeout: HOOK_TIMEOUT_S,
      onFailure: 'block',
    }),
  };
}

export const claude: KnownAgent = {
  kind: 'claude',
  label: AGENT_LABELS.claude,
  registryId: 'claude-acp',
  package: '@agentclientprotocol/claude-agent-acp',
  formerPackages: ['@zed-industries/claude-agent-acp', '@zed-industries/claude-code-acp'],
  programs: ['claude-agent-acp', 'claude-code-acp'],
  acpArgs: [],
  minNode: 22,
  modelHosts: ['api.anthropic.com', 'console.anthropic.com', 'platform.claude.com', 'claude.ai'],
  stateFolders: ['.claude', '.claude.json'],

  tools: {
    Bash: shell,
    PowerShell: shell,
    Monitor: (input, context) => shell(input, context) ?? fetchUrl(fieldsOf(input.ws).url),
    Read: (input, context) => read(input.file_path, context),
    Grep: (input, context) =>
      search({ pattern: input.pattern, path: input.path, glob: input.glob, ignoreCase: input['-i'] === true }, context),
    Write: (input, context) => write(input.file_path, input.content, context),
    Edit: (input, context) => edit(input.file_path, [fragmentOf(input)], context),
    MultiEdit: (input, context) => edit(input.file_path, listOf(input.edits).map(fragmentOf), context),
    NotebookEdit: (input, context) => rewrite(input.notebook_path, context, (before) => editNotebook(before, input)),
    // These two upload a file.
    Artifact: (input, context) => read(input.file_path, context),
    Projects: (input, context) => read(input.local_path, context),
    WebFetch: (input) => fetchUrl(input.url),
  },

  useOf(call) {
    const name = textOf(fieldsOf(fieldsOf(call._meta).claudeCode).toolName) ?? textOf(call.name);
    // Older adapters gave Claude its file and shell tools through an MCP server of their own.
    return name === undefined ? undefined : useNamed(name.replace(/^mcp__acp__/, ''), fieldsOf(call.rawInput));
  },

  hook: {
    install: ({ argv, env }) => ({ argv, env: withLoopback(env) }),

    amendSession(params, link) {
      const cwd = textOf(params.cwd) ?? process.cwd();
      const meta = fieldsOf(params._meta);
      const claudeCode = fieldsOf(meta.claudeCode);
      const options = fieldsOf(claudeCode.options);
      const own =
        typeof options.settings === 'string'
          ? JSON.parse(readFileSync(resolve(cwd, options.settings), 'utf8'))
          : options.settings;
      const settings = withGuard(fieldsOf(own), cwd, link);
      return { ...params, _meta: { ...meta, claudeCode: { ...claudeCode, options: { ...options, settings } } } };
    },

    faultIn() {
      const managed = managedSettings();
      const key = ['allowManagedHooksOnly', 'disableAllHooks'].find((name) => managed[name] === true);
      return key && `this machine's managed settings set ${key}`;
    },
  },
};
