// Organisation policy: which agents, models, servers and domains may be used. A missing list allows everything.
import * as z from 'zod/mini';
import { type Action, Decision, type Setting, type Verdict } from './action';

const patterns = z.optional(z.array(z.string()));

export const AllowLists = z.strictObject({
  agents: patterns,
  models: patterns,
  providers: patterns,
  signIn: patterns,
  modes: patterns,
  mcpServers: patterns,
  fetchDomains: patterns,
});
type AllowLists = z.infer<typeof AllowLists>;

/** Decisions by `server/tool`, where `*` stands for any run of characters. */
export const McpTools = z.record(z.string(), Decision);

interface Lists {
  allowed: AllowLists;
  mcpTools: z.infer<typeof McpTools>;
}

const LISTS = {
  agent: { key: 'agents', id: 'allowed.agent', noun: 'agent' },
  model: { key: 'models', id: 'allowed.model', noun: 'model' },
  provider: { key: 'providers', id: 'allowed.provider', noun: 'provider' },
  signIn: { key: 'signIn', id: 'allowed.sign-in', noun: 'sign-in method' },
  mode: { key: 'modes', id: 'allowed.mode', noun: 'mode' },
  mcpServer: { key: 'mcpServers', id: 'allowed.mcp-server', noun: 'MCP server' },
  domain: { key: 'fetchDomains', id: 'allowed.domain', noun: 'domain' },
} as const satisfies Record<Setting | 'domain', { key: keyof AllowLists; id: string; noun: string }>;

const MCP_TOOL_RULE = 'allowed.mcp-tool';

export const ALLOW_LIST_RULES: { id: string; decision: Decision; summary: string; reason: string }[] = [
  ...Object.values(LISTS).map(({ key, id, noun }) => ({
    id,
    decision: 'deny' as const,
    summary: `Any ${noun} that \`allowed.${key}\` does not list`,
    reason: `The policy does not allow this ${noun}.`,
  })),
  {
    id: MCP_TOOL_RULE,
    decision: 'ask',
    summary: 'An MCP tool that `mcpTools` asks about or denies',
    reason: 'The policy restricts this MCP tool.',
  },
];

/** What the lists say of an action, if anything. */
export function judgeAllowLists(action: Action, policy: Lists): Verdict | undefined {
  const { allowed } = policy;
  if (action.kind === 'setting') return unlisted(action.setting, action.value, allowed);
  const domain = action.kind === 'fetch' ? unlistedDomain(action.url, allowed) : undefined;
  const tool = action.kind === 'tool' && action.server ? { server: action.server, name: action.name } : action.via;
  if (domain || !tool) return domain;
  const verdict = unlisted('mcpServer', tool.server, allowed) ?? judgeMcpTool(tool.server, tool.name, policy.mcpTools);
  // Allowing a tool does not allow whatever it is told to run or write.
  return verdict?.decision === 'allow' && action.via ? undefined : verdict;
}

function unlisted(kind: keyof typeof LISTS, value: string, allowed: AllowLists): Verdict | undefined {
  const { key, id, noun } = LISTS[kind];
  const list = allowed[key];
  const fold = kind === 'mcpServer' ? foldMcpName : (text: string): string => text.trim().toLowerCase();
  if (!list || list.some((pattern) => matches(fold(pattern), fold(value)))) return undefined;
  const choices = list.length > 0 ? `It allows: ${list.join(', ')}.` : 'It allows none.';
  return {
    decision: 'deny',
    rule: id,
    target: value,
    reason: `The policy does not allow the ${noun} ${value}. ${choices}`,
  };
}

function unlistedDomain(url: string, allowed: AllowLists): Verdict | undefined {
  if (!allowed.fetchDomains) return undefined;
  const host = /\s/.test(url.trim()) ? undefined : URL.parse(url)?.hostname.replace(/\.$/, '');
  if (host) return unlisted('domain', host, allowed);
  return {
    decision: 'deny',
    rule: LISTS.domain.id,
    reason:
      'The policy limits the domains that may be fetched, and this request does not show one. Ask for one whole URL and nothing else.',
  };
}

/** The pattern that spells out the most decides; between equals, the stricter one. */
function judgeMcpTool(server: string, name: string, tools: Lists['mcpTools']): Verdict | undefined {
  const target = `${server}/${name}`;
  const weight = ([pattern, decision]: [string, Decision]): number =>
    pattern.replaceAll('*', '').length * Decision.options.length + Decision.options.indexOf(decision);
  const [best] = Object.entries(tools)
    .filter(([pattern]) => matches(foldMcpName(pattern), foldMcpName(target)))
    .sort((a, b) => weight(b) - weight(a));
  if (!best) return undefined;
  const reasons = {
    allow: `The policy allows the MCP tool ${target}.`,
    ask: `The policy wants each use of the MCP tool ${target} approved.`,
    deny: `The policy does not allow the MCP tool ${target}. Do without it, or ask the user to do this step.`,
  };
  return { decision: best[1], rule: MCP_TOOL_RULE, target, reason: reasons[best[1]] };
}

/** Agents replace the punctuation in a server's name, each in its own way, before they call its tools. */
function foldMcpName(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9*/]/g, '_');
}

function matches(pattern: string, text: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}
