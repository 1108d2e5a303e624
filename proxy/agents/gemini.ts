import { type Fields, fieldsOf, listOf, textOf } from '../acp/message';
import { fetchUrl, run, search } from './actions';
import type { KnownAgent, ToolCall } from './agent';

/** The arguments of the IDE's tools that say what is touched. */
const MCP_ARGUMENT =
  /(?:^|, )(pathInProject|file_path|path|projectPath|text|oldText|newText|replaceAll|overwrite|input|patch|configurationName|[a-z]+[A-Z]\w*|q|offset|limit|timeout): /;

/** Gemini sends no arguments, only a title: the command if there is one, else `tool(name: value, …)` without quotes. */
function mcpArguments(name: string, title: string): Fields {
  if (!title.startsWith(`${name}(`)) return title.startsWith(name) ? {} : { command: title };
  const [, ...parts] = title.slice(name.length + 1, -1).split(MCP_ARGUMENT);
  const input: Fields = {};
  for (let at = 0; at < parts.length; at += 2) input[parts[at] as string] ??= parts[at + 1];
  return input;
}

function explanationOf(call: ToolCall): string {
  return textOf(fieldsOf(fieldsOf(listOf(call.content)[0]).content).text) ?? '';
}

export const gemini: KnownAgent = {
  kind: 'gemini',
  label: 'Gemini CLI',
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
    if (server && tool) return { server, name: tool, input: mcpArguments(tool, title) };
    const name = /^([a-z_]+?)(?:__|-\d|_\d)/.exec(textOf(call.toolCallId) ?? '')?.[1];
    return name === undefined ? undefined : { name, input: { title, explanation: explanationOf(call) } };
  },
};
