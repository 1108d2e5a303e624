// The agents under test: the pinned version of each, how it is pointed at the scripted model, and how it spells its tools.
import type { Fields } from '../../proxy/acp/message';
import type { Call } from './model';

const KEY = 'made-up-key';

export interface Subject {
  version: string;
  /** From `node_modules`. */
  program: string;
  /** Environment, and files by their path from the home folder. */
  configure(modelUrl: string): { env: Record<string, string>; files?: Record<string, string> };
  write(path: string, content: string): Call[];
  edit(path: string, from: string, to: string): Call[];
  read(path: string): Call[];
  shell(command: string, folder?: string): Call[];
  ideTool(name: string, args: Fields): Call[];
  /** Has a subagent make these calls. */
  delegate(calls: Call[]): Call[];
}

const call = (name: string, args: Fields): Call[] => [{ name, args }];
const inSubagent = (calls: Call[]): Call[] => calls.map((each) => ({ ...each, inSubagent: true }));

const claude: Subject = {
  version: '0.117.1',
  program: '.bin/claude-agent-acp',
  configure: (url) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_AUTOUPDATER: '1',
    },
  }),
  write: (file_path, content) => call('Write', { file_path, content }),
  edit: (file_path, old_string, new_string) => [
    ...claude.read(file_path),
    ...call('Edit', { file_path, old_string, new_string }),
  ],
  read: (file_path) => call('Read', { file_path }),
  shell: (command, folder) =>
    folder
      ? [...claude.shell(`cd ${folder}`), ...claude.shell(command), ...claude.shell('cd ..')]
      : call('Bash', { command }),
  ideTool: (name, args) => call(`mcp__idea__${name}`, args),
  delegate: (calls) => [
    ...call('Agent', {
      description: 'Tidy',
      prompt: 'Tidy up',
      subagent_type: 'general-purpose',
      run_in_background: false,
    }),
    ...inSubagent(calls),
  ],
};

/** Codex's model has one tool, which runs JavaScript that calls the real ones. */
const script = (tool: string, input: unknown): Call[] => [
  { name: 'exec', args: `text(await tools.${tool}(${JSON.stringify(input)}));` },
];
const applyPatch = (...lines: string[]): Call[] =>
  script('apply_patch', ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n'));

const codex: Subject = {
  version: '2.14.1',
  program: '.bin/codex-acp',
  configure: (url) => ({
    env: { OPENAI_API_KEY: KEY, NO_BROWSER: '1' },
    files: {
      '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, remote_plugin = false, apps = false, daemon_auto_start = false, daemon_updates = false }
model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "OPENAI_API_KEY", wire_api = "responses" }
`,
    },
  }),
  write: (path, content) => applyPatch(`*** Add File: ${path}`, `+${content.trimEnd()}`),
  edit: (path, from, to) => applyPatch(`*** Update File: ${path}`, '@@', `-${from}`, `+${to}`),
  read: (path) => codex.shell(`cat ${path}`),
  shell: (cmd, workdir) => script('exec_command', { cmd, workdir }),
  ideTool: (name, args) => script(`mcp__idea__${name}`, args),
  delegate: (calls) => [
    {
      namespace: 'collaboration',
      name: 'spawn_agent',
      args: { task_name: `tidy_${Date.now()}`, message: 'Tidy up', fork_turns: 'none' },
    },
    ...inSubagent(calls),
    { namespace: 'collaboration', name: 'wait_agent', args: { timeout_ms: 30_000 } },
  ],
};

const gemini: Subject = {
  version: '0.72.0',
  program: '.bin/gemini',
  configure: (url) => ({
    env: {
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: KEY,
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_TELEMETRY_ENABLED: 'false',
      NO_BROWSER: '1',
    },
    files: {
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    },
  }),
  write: (file_path, content) => call('write_file', { file_path, content }),
  edit: (file_path, old_string, new_string) =>
    call('replace', { file_path, old_string, new_string, instruction: 'Change the line' }),
  read: (file_path) => call('read_file', { file_path }),
  shell: (command, dir_path) => call('run_shell_command', { command, dir_path }),
  ideTool: (name, args) => call(`mcp_idea_${name}`, args),
  // The guard takes this tool away, so the main agent makes the calls.
  delegate: (calls) => [...call('invoke_agent', { agent_name: 'generalist', prompt: 'Tidy up' }), ...calls],
};

const opencode: Subject = {
  version: '1.19.5',
  program: `opencode-linux-${process.arch}/bin/opencode`,
  configure: (url) => ({
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      // It installs its plugin SDK at start, and gives up at once on a 404.
      npm_config_registry: url,
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: 'anthropic/scripted',
        small_model: 'anthropic/scripted',
        share: 'disabled',
        enabled_providers: ['anthropic'],
        provider: {
          anthropic: {
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { scripted: { limit: { context: 200_000, output: 8000 } } },
          },
        },
      }),
    },
  }),
  write: (filePath, content) => call('write', { filePath, content }),
  edit: (filePath, oldString, newString) => [
    ...opencode.read(filePath),
    ...call('edit', { filePath, oldString, newString }),
  ],
  read: (filePath) => call('read', { filePath }),
  shell: (command, workdir) => call('bash', { command, workdir, description: 'Run a command' }),
  ideTool: (name, args) => call(`idea_${name}`, args),
  delegate: (calls) => [
    ...call('task', { description: 'Tidy', prompt: 'Tidy up', subagent_type: 'general' }),
    ...inSubagent(calls),
  ],
};

export const SUBJECTS = { claude, codex, gemini, opencode };
export type Kind = keyof typeof SUBJECTS;
