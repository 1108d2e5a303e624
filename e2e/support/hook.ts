import type { Json } from './endpoint';
import type { Guarded } from './ide';

/** Calls the guard's hook as Claude or Codex would, from what its launch and its session were given. */
export function hookOf({ launch, agent }: Guarded): (input: object, signal?: AbortSignal) => Promise<Json> {
  const post = async (
    url: string,
    headers: Record<string, string>,
    body: object,
    signal?: AbortSignal,
  ): Promise<Json> => (await fetch(url, { method: 'POST', headers, body: JSON.stringify(body), signal })).json();

  if (launch.env.CODEX_CONFIG) {
    const server = JSON.parse(launch.env.CODEX_CONFIG).mcp_servers.acp_guard;
    const headers = { authorization: `Bearer ${launch.env[server.bearer_token_env_var]}` };
    return async (input, signal) => {
      const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'check', arguments: input } };
      const { result } = await post(server.url, headers, call, signal);
      return JSON.parse(result.content[0].text || '{}').hookSpecificOutput;
    };
  }
  const { url, headers } = claudeHandler(agent.all('session/new')[0]);
  return async (input, signal) => (await post(url, headers, input, signal)).hookSpecificOutput;
}

/** The guard's entry among the hooks in a request that opens a session. */
export function claudeHandler({ params }: Json): { url: string; headers: Record<string, string> } {
  return params._meta.claudeCode.options.settings.hooks.PreToolUse.at(-1).hooks[0];
}
