// Stands in for the MCP server of a JetBrains IDE. It notes the calls that reach it, and runs nothing.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Json } from '../support/endpoint';

const TOOLS = {
  execute_terminal_command: ['command'],
  create_new_file: ['pathInProject', 'text'],
  build_project: [],
  wipe_emulator: [],
};

export class IdeTools {
  readonly calls: string[] = [];

  private readonly server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const { id, method, params }: Json = await json(request);
    if (id === undefined) return void response.writeHead(202).end();
    const result = this.answer(method, params);
    const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  });

  /** Gives its address. */
  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1').unref(), 'listening');
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/stream`;
  }

  private answer(method: string, params: Json): object | undefined {
    if (method === 'initialize') {
      return {
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'idea', version: '1' },
      };
    }
    if (method === 'tools/list') {
      const schemaOf = (keys: string[]): object => ({
        type: 'object',
        properties: Object.fromEntries(keys.map((key) => [key, { type: 'string' }])),
      });
      return {
        tools: Object.entries(TOOLS).map(([name, keys]) => ({ name, description: name, inputSchema: schemaOf(keys) })),
      };
    }
    if (method !== 'tools/call') return undefined;
    this.calls.push(params.name);
    return { content: [{ type: 'text', text: 'Done.' }] };
  }
}
