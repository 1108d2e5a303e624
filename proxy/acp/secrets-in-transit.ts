import { fieldsOf, listOf, type Message } from './message';

/** What an IDE hands to an agent in confidence, by name: its gateway's key, and MCP servers' environment and headers. */
export function secretsInTransit(message: Message): [name: string, value: string][] {
  const { _meta, mcpServers, headers } = fieldsOf(message.params);
  if (!_meta && !mcpServers && !headers) return [];
  const { proxyConfig, gateway } = fieldsOf(_meta);
  const gateways = [...listOf(fieldsOf(proxyConfig).proxies).map((each) => fieldsOf(each).proxy), gateway, { headers }];
  const ofGateways = gateways.flatMap((each) => Object.entries(fieldsOf(fieldsOf(each).headers)));
  const ofServers = listOf(mcpServers)
    .flatMap((server) => [...listOf(fieldsOf(server).env), ...listOf(fieldsOf(server).headers)])
    .map((pair) => [fieldsOf(pair).name, fieldsOf(pair).value]);
  return [...ofGateways, ...ofServers].map(([name, value]) => [String(name), String(value)]);
}
