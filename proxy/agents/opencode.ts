import { pathToFileURL } from 'node:url';
import { fieldsOf, listOf, textOf } from '../acp/message';
import { fetchUrl, read, run, search, write } from './actions';
import type { HookSite, KnownAgent } from './agent';
import { edit, type Fragment } from './edits';
import { AGENT_LABELS } from './labels';
import { patch } from './patch';
import { settingsInVariable, withLoopback } from './settings';

const TELLING_ARGUMENTS = Object.entries({
  content: 'write',
  oldString: 'edit',
  patchText: 'apply_patch',
  filePath: 'read',
});

function fragmentOf(value: unknown): Fragment {
  const { oldString: from, newString: to, replaceAll: all } = fieldsOf(value);
  return { from, to, all };
}

/** Runs inside OpenCode, and speaks to the guard as Claude's hook does. Whatever it throws refuses the call. */
function plugin({ origin, token }: HookSite): string {
  return `async function post(path, body) {
  const headers = { authorization: ${JSON.stringify(`Bearer ${token}`)} };
  const response = await fetch(${JSON.stringify(origin)} + path, { method: 'POST', headers, body: JSON.stringify(body), timeout: false });
  if (!response.ok) throw new Error('acp-guard could not judge this call: ' + (await response.text()));
  return response.json();
}

export const AcpGuard = async ({ client, directory }) => {
  await post('/hello', {}).catch(() => {});
  // A subagent has a session of its own, which the IDE does not know.
  const roots = new Map();
  async function rootOf(id) {
    if (!roots.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      roots.set(id, parent ? await rootOf(parent) : id);
    }
    return roots.get(id);
  }
  // An MCP tool is called <server>_<tool>, and either name may hold an underscore.
  async function mcpToolOf(tool) {
    if (!tool.includes('_') || tool === 'apply_patch') return {};
    const prefixOf = (server) => server.replace(/[^\\w-]/g, '_') + '_';
    const [server] = Object.keys((await client.mcp.status()).data ?? {})
      .filter((name) => tool.startsWith(prefixOf(name)))
      .sort((a, b) => b.length - a.length);
    return server ? { mcp_server: server, tool_name: tool.slice(prefixOf(server).length) } : {};
  }
  return {
    async 'tool.execute.before'({ tool, sessionID, callID }, { args }) {
      const call = { session_id: await rootOf(sessionID), cwd: directory, tool_use_id: callID, tool_name: tool, tool_input: args };
      const { hookSpecificOutput: verdict } = await post('/hook', { ...call, ...(await mcpToolOf(tool)) });
      if (verdict?.permissionDecision === 'deny') throw new Error(verdict.permissionDecisionReason);
    },
  };
};
`;
}

export const opencode: KnownAgent = {
  kind: 'opencode',
  label: AGENT_LABELS.opencode,
  registryId: 'opencode',
  package: 'opencode-ai',
  formerPackages: [],
  programs: ['opencode'],
  acpArgs: ['acp'],
  modelHosts: [
    'opencode.ai',
    'models.dev',
    'api.anthropic.com',
    'api.openai.com',
    'generativelanguage.googleapis.com',
    'openrouter.ai',
  ],
  stateFolders: ['.local/share/opencode', '.local/state/opencode', '.config/opencode', '.cache/opencode'],
  sandbox: { ownPorts: [4096] },

  tools: {
    bash: (input, context) => run(input.command, input.workdir, context),
    read: (input, context) => read(input.filePath, context),
    grep: (input, context) => search({ pattern: input.pattern, path: input.path, glob: input.include }, context),
    write: (input, context) => write(input.filePath, input.content, context),
    edit: (input, context) => edit(input.filePath, [fragmentOf(input)], context),
    multiedit: (input, context) => edit(input.filePath, listOf(input.edits).map(fragmentOf), context),
    apply_patch: (input, context) => patch(input.patchText, context),
    webfetch: (input) => fetchUrl(input.url),
  },

  useOf(call) {
    // The title is the tool's name until the call has something better to show.
    const name = textOf(call.title);
    const input = fieldsOf(call.rawInput);
    if (name?.startsWith('idea_')) return { server: 'idea', name: name.slice('idea_'.length), input };
    // A request to leave the project replaces the call's title and kind, so only its arguments tell.
    const outside = 'parentDir' in input && TELLING_ARGUMENTS.find(([key]) => key in input)?.[1];
    return name === undefined ? undefined : { name: outside || name, input };
  },

  hook: {
    install({ argv, env }, site) {
      const own = settingsInVariable(env, 'OPENCODE_CONFIG_CONTENT');
      const file = pathToFileURL(site.writeFile('acp-guard.js', plugin(site))).href;
      const config = { ...own, plugin: [...listOf(own.plugin), file] };
      return { argv, env: { ...withLoopback(env), OPENCODE_CONFIG_CONTENT: JSON.stringify(config) } };
    },

    faultIn: (_cwd, link) =>
      link.wasReached() ? undefined : 'OpenCode did not load the plugin, as happens with --pure',
  },
};
