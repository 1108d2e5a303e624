import { fieldsOf, listOf, textOf } from '../acp/message';
import { fetchUrl, read, rewrite, run, search, useNamed, write } from './actions';
import type { KnownAgent, Tool } from './agent';
import { edit, editNotebook, type Fragment } from './edits';

const shell: Tool = (input, context) => run(input.command, undefined, context);

function fragmentOf(value: unknown): Fragment {
  const { old_string: from, new_string: to, replace_all: all } = fieldsOf(value);
  return { from, to, all };
}

export const claude: KnownAgent = {
  kind: 'claude',
  label: 'Claude Agent',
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
    WebFetch: (input) => fetchUrl(input.url),
  },

  useOf(call) {
    const name = textOf(fieldsOf(fieldsOf(call._meta).claudeCode).toolName) ?? textOf(call.name);
    // Older adapters gave Claude its file and shell tools through an MCP server of their own.
    return name === undefined ? undefined : useNamed(name.replace(/^mcp__acp__/, ''), fieldsOf(call.rawInput));
  },
};
