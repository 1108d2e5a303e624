// A scripted model on loopback, which speaks whichever provider's API it is asked in.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  /** The client went away before the answer. */
  aborted: boolean;
}

/** A risk, a raw reply, or `undefined` to leave the request hanging. */
type Script = (
  request: Received,
  response: ServerResponse,
) => { risk: unknown } | { status: number; body: unknown; headers?: Record<string, string> } | undefined;

function success(path: string, risk: unknown): object {
  const model = 'scripted-1';
  const usage = { input_tokens: 25, output_tokens: 8 };
  const content = JSON.stringify({ risk });
  if (path.endsWith('/systemone')) return { model, usage, answers: { risk: { type: 'noul', noul: risk } } };
  if (path.endsWith('/messages')) {
    return { type: 'message', model, usage, content: [{ type: 'text', text: content }], stop_reason: 'end_turn' };
  }
  const choice = { index: 0, message: { role: 'assistant', content, refusal: null }, finish_reason: 'stop' };
  return { model, usage: { prompt_tokens: 25, completion_tokens: 8 }, choices: [choice] };
}

export interface ScriptedModel extends Disposable {
  url: string;
  received: Received[];
  script: Script;
}

export async function startModel(script: Script): Promise<ScriptedModel> {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const received: Received = { path: request.url ?? '', headers: request.headers, body, aborted: false };
    model.received.push(received);
    response.on('close', () => {
      received.aborted = !response.writableEnded;
    });
    const step = model.script(received, response);
    if (!step) return;
    const reply = 'risk' in step ? { status: 200, body: success(received.path, step.risk), headers: {} } : step;
    response.writeHead(reply.status, reply.headers);
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const model: ScriptedModel = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    received: [],
    script,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
  return model;
}
