// The loopback server that agents call before each tool: plain JSON for Claude and OpenCode, MCP for Codex.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Fields, fieldsOf, isObject } from '../acp/message';
import { messageOf } from '../errors';
import { MAX_LINE_BYTES } from '../lines';

/** `allow` skips the agent's own prompt. No answer means no objection. */
export type HookAnswer = { decision: 'allow' | 'deny'; reason: string } | undefined;

/** `signal` aborts when the agent stops waiting. */
export type HookHandler = (input: Readonly<Fields>, signal: AbortSignal) => Promise<HookAnswer>;

export class HookServer {
  readonly token = randomBytes(24).toString('base64url');
  /** Whether anything has come with the right token. */
  reached = false;
  /** Until the proxy is ready, every call is refused. */
  handler: HookHandler = () => Promise.reject(new Error('no session is open'));

  // Agents keep their connection through long pauses, and fail the call if it closes just as they reuse it.
  private readonly server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    this.serve(request, response).catch((error) => send(response, 400, messageOf(error)));
  });

  /** Gives the port. The server never keeps the process alive. */
  async listen(): Promise<number> {
    this.server.on('connection', (socket) => socket.unref());
    await once(this.server.listen(0, '127.0.0.1').unref(), 'listening');
    return (this.server.address() as AddressInfo).port;
  }

  [Symbol.dispose](): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [given, expected] = [Buffer.from(request.headers.authorization ?? ''), Buffer.from(`Bearer ${this.token}`)];
    if (given.length !== expected.length || !timingSafeEqual(given, expected))
      return send(response, 401, 'Wrong token.');
    if (request.method !== 'POST') return send(response, 405, 'Only POST is served.');
    this.reached = true;

    const waiting = new AbortController();
    response.on('close', () => response.writableEnded || waiting.abort());
    switch (request.url) {
      case '/hello':
        return send(response, 200, {});
      case '/hook':
        // A body that cannot be read gets a denial too: older agents go ahead after an HTTP error.
        return send(response, 200, outputOf(await this.judge(bodyOf(request), waiting.signal)));
      case '/mcp': {
        const message = await bodyOf(request);
        const reply = await this.answerMcp(message, waiting.signal);
        return message.id === undefined
          ? send(response, 202, '')
          : send(response, 200, { jsonrpc: '2.0', id: message.id, ...reply });
      }
      default:
        return send(response, 404, 'No such path.');
    }
  }

  private async judge(input: Readonly<Fields> | Promise<Fields>, signal: AbortSignal): Promise<HookAnswer> {
    try {
      return await this.handler(await input, signal);
    } catch (error) {
      return {
        decision: 'deny',
        reason: `acp-guard could not judge this call, so it was not run: ${messageOf(error)}`,
      };
    }
  }

  /** The server lists no tool, so the model never sees it. Codex calls `check` all the same. */
  private async answerMcp({ method, params }: Fields, signal: AbortSignal): Promise<Fields> {
    switch (method) {
      case 'initialize': {
        const { protocolVersion } = fieldsOf(params);
        return {
          result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'acp-guard', version: '1' } },
        };
      }
      case 'ping':
        return { result: {} };
      case 'tools/list':
        return { result: { tools: [] } };
      case 'tools/call': {
        const answer = await this.judge(fieldsOf(fieldsOf(params).arguments), signal);
        // Codex takes `allow` for a failure of the hook.
        const text = answer?.decision === 'deny' ? JSON.stringify(outputOf(answer)) : '';
        return { result: { content: [{ type: 'text', text }] } };
      }
      default:
        return { error: { code: -32601, message: 'Method not found' } };
    }
  }
}

function outputOf(answer: HookAnswer): Fields {
  if (!answer) return {};
  return {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: answer.decision,
      permissionDecisionReason: answer.reason,
    },
  };
}

async function bodyOf(request: IncomingMessage): Promise<Fields> {
  const chunks: Buffer[] = [];
  let size = 0;
  request.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MAX_LINE_BYTES) chunks.push(chunk);
  });
  await once(request, 'end');
  if (size > MAX_LINE_BYTES) throw new Error(`its input is larger than ${MAX_LINE_BYTES / 2 ** 20} MiB`);
  const body: unknown = JSON.parse(Buffer.concat(chunks).toString());
  if (!isObject(body)) throw new Error('its input is not a JSON object');
  return body;
}

function send(response: ServerResponse, status: number, body: string | Fields): void {
  const isText = typeof body === 'string';
  response.statusCode = status;
  response
    .setHeader('content-type', isText ? 'text/plain' : 'application/json')
    .end(isText ? body : JSON.stringify(body));
}
