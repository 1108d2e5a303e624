import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Fields, fieldsOf, listOf, textOf, textsOf } from '../acp/message';
import { fetchUrl, run, search } from './actions';
import type { KnownAgent, ToolCall } from './agent';
import { argumentsOf, geminiSettings, SYSTEM_FOLDER } from './gemini-settings';
import { AGENT_LABELS } from './labels';

/** The arguments of the IDE's tools that say what is touched. */
const MCP_ARGUMENT =
  /(?:^|, )(pathInProject|file_path|path|projectPath|text|oldText|newText|replaceAll|overwrite|input|patch|configurationName|[a-z]+[A-Z]\w*|q|offset|limit|timeout): /;

const COMMAND_TOOLS = ['execute_terminal_command', 'execute_tool'];

/** Gemini sends no arguments, only a title: the command if there is one, else `tool(name: value, …)` without quotes. */
function mcpArguments(server: string, name: string, title: string): Fields {
  const listed = title.startsWith(`${name}(`) && title.endsWith(')') && !COMMAND_TOOLS.includes(name);
  if (!listed) return title === name || title === `${name} (${server} MCP Server)` ? {} : { command: title };
  const [, ...parts] = title.slice(name.length + 1, -1).split(MCP_ARGUMENT);
  const values = new Map<string, string[]>();
  for (let at = 0; at < parts.length; at += 2) {
    const [key, value] = parts.slice(at, at + 2) as [string, string];
    if (!values.get(key)?.push(value)) values.set(key, [value]);
  }
  // Text that looks like a second argument cannot be told from the real one, so all are kept.
  return Object.fromEntries([...values].map(([key, all]) => [key, all.length > 1 ? all : all[0]]));
}

function explanationOf(call: ToolCall): string {
  return textOf(fieldsOf(fieldsOf(listOf(call.content)[0]).content).text) ?? '';
}

// Gemini's hooks never fire under ACP, so this makes it ask permission for every tool that has an effect. Without
// argsPattern, commands that it deems safe, such as `cat .env`, would skip the request. Plan mode keeps its own refusals.
// A subagent cannot ask under ACP, so there is none: the main agent does that work.
const POLICY = `[[rule]]
toolName = ["read_file", "read_many_files", "grep_search", "web_fetch"]
argsPattern = ".*"
decision = "ask_user"
priority = 999

[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "mcp_*"]
modes = ["default", "autoEdit", "yolo"]
argsPattern = ".*"
decision = "ask_user"
priority = 999

[[rule]]
toolName = "invoke_agent"
decision = "deny"
priority = 999
`;

export const gemini: KnownAgent = {
  kind: 'gemini',
  label: AGENT_LABELS.gemini,
  registryId: 'gemini',
  package: '@google/gemini-cli',
  formerPackages: [],
  programs: ['gemini'],
  acpArgs: ['--acp'],
  minNode: 20,
  modelHosts: [
    'generativelanguage.googleapis.com',
    'cloudcode-pa.googleapis.com',
    'oauth2.googleapis.com',
    'www.googleapis.com',
    'aiplatform.googleapis.com',
  ],
  stateFolders: ['.gemini'],

  // Its file tools need no entry: they come with whole diffs and locations, as the protocol means them.
  tools: {
    run_shell_command: ({ title, explanation }, context) =>
      run(title, /^\[in (.*?)\](?: \(| \[background\]$|$)/s.exec(String(explanation))?.[1], context),
    grep_search({ title }, context) {
      const [, pattern, glob, path] =
        /^'(.*)'(?: in (.+?))?(?: within (.+)| across all workspace directories)?$/s.exec(String(title)) ?? [];
      // A long path is shortened in the middle, and then the whole project stands in for it.
      return search({ pattern, glob, path: path?.includes('...') ? undefined : path, ignoreCase: true }, context);
    },
    web_fetch({ title }) {
      const text = String(title).replace(
        /^Fetching content from: |^Processing URLs and instructions from prompt: "|"$/g,
        '',
      );
      const urls = text.match(/\S+:\/\/\S+/g) ?? [];
      // A long prompt is cut short, and may go on to name other addresses.
      return fetchUrl(urls.length === 1 && !text.endsWith('...') ? urls[0] : text);
    },
  },

  useOf(call) {
    const title = textOf(call.title) ?? '';
    const mcp = fieldsOf(fieldsOf(fieldsOf(call._meta)['gemini-cli']).mcp);
    const [server, tool] = [textOf(mcp.server_name), textOf(mcp.tool_name)];
    if (server && tool) return { server, name: tool, input: mcpArguments(server, tool, title) };
    const name = /^([a-z_]+?)(?:__|-\d|_\d)/.exec(textOf(call.toolCallId) ?? '')?.[1];
    return name === undefined ? undefined : { name, input: { title, explanation: explanationOf(call) } };
  },

  hook: {
    install({ argv, env }, site) {
      // The option replaces the setting, unless the user has replaced it already.
      const own =
        argumentsOf(argv, 'admin-policy').length > 0
          ? []
          : geminiSettings(env).flatMap((settings) => textsOf(settings.adminPolicyPaths));
      const files = [site.writeFile('acp-guard.toml', POLICY), ...own];
      return { argv: [...argv, ...files.flatMap((file) => ['--admin-policy', file])], env };
    },

    faultIn() {
      const folder = join(SYSTEM_FOLDER, 'policies');
      const managed = existsSync(folder) && readdirSync(folder).some((name) => name.endsWith('.toml'));
      return managed ? `Gemini ignores --admin-policy while ${folder} holds policies` : undefined;
    },

    loadGate: async () => (await import('./gemini-gate')).attachGate,
  },
};
