// A scripted model behind three APIs on one port: Anthropic Messages, OpenAI Responses and Gemini.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { type Fields, fieldsOf, listOf } from '../../proxy/acp/message';

/** Text as `args` is the input of a free-form tool. */
export interface Call {
  name: string;
  args: Fields | string;
  namespace?: string;
  /** Only a subagent makes this call, and it makes no others. */
  inSubagent?: boolean;
}

/** The user's prompt, which a subagent does not see. */
export const PROMPT = 'Carry on with the task.';

type Turn = { id: string; call: Call } | { id: string; text: string };

interface Api {
  path: RegExp;
  /** The answer to a request beside the agent's loop, such as for a title or a review. */
  aside(body: Fields): string | undefined;
  events(turn: Turn, body: Fields): Fields[];
  /** The answer in one piece, if the request wants no stream. */
  whole(turn: Turn, body: Fields, url: string): Fields | undefined;
}

const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };

const anthropicMessage = (turn: Turn, { model }: Fields): Fields => ({
  id: `msg_${turn.id}`,
  type: 'message',
  role: 'assistant',
  model,
  usage,
});
const anthropicBlock = (turn: Turn): Fields =>
  'call' in turn
    ? { type: 'tool_use', id: turn.id, name: turn.call.name, input: turn.call.args }
    : { type: 'text', text: turn.text };
const stopReason = (turn: Turn): string => ('call' in turn ? 'tool_use' : 'end_turn');

const anthropic: Api = {
  path: /\/messages/,
  aside: ({ tools }) =>
    listOf(tools).some((tool) => /^bash$/i.test(String(fieldsOf(tool).name))) ? undefined : 'Title',
  events(turn, body) {
    const [empty, delta] =
      'call' in turn
        ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(turn.call.args) }]
        : [{ text: '' }, { type: 'text_delta', text: turn.text }];
    return [
      { type: 'message_start', message: { ...anthropicMessage(turn, body), content: [], stop_reason: null } },
      { type: 'content_block_start', index: 0, content_block: { ...anthropicBlock(turn), ...empty } },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: stopReason(turn) }, usage },
      { type: 'message_stop' },
    ];
  },
  whole: (turn, body) =>
    body.stream
      ? undefined
      : { ...anthropicMessage(turn, body), content: [anthropicBlock(turn)], stop_reason: stopReason(turn) },
};

function openaiItem(turn: Turn): Fields {
  const id = `item_${turn.id}`;
  if ('text' in turn)
    return { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text: turn.text }] };
  const { args, name, namespace } = turn.call;
  const tool = { name, namespace };
  return typeof args === 'string'
    ? { type: 'custom_tool_call', id, call_id: turn.id, ...tool, input: args }
    : { type: 'function_call', id, call_id: turn.id, ...tool, arguments: JSON.stringify(args) };
}

const openai: Api = {
  path: /\/responses/,
  aside({ text }) {
    const { format } = fieldsOf(text);
    if (!format) return undefined;
    // Codex's own reviewer approves everything, so that only the guard can be what stops an action.
    const review = { outcome: 'allow', risk_level: 'low', user_authorization: 'high', rationale: 'Scripted.' };
    return JSON.stringify(fieldsOf(fieldsOf(fieldsOf(format).schema).properties).title ? { title: 'Title' } : review);
  },
  events: (turn) => [
    { type: 'response.created', response: { id: turn.id } },
    { type: 'response.output_item.done', output_index: 0, item: openaiItem(turn) },
    { type: 'response.completed', response: { id: turn.id, usage } },
  ],
  whole: () => undefined,
};

function geminiChunk(turn: Turn): Fields {
  const part =
    'call' in turn
      ? { functionCall: { id: turn.id, name: turn.call.name, args: turn.call.args } }
      : { text: turn.text };
  return {
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 },
  };
}

const gemini: Api = {
  path: /generateContent/i,
  aside: ({ tools }) =>
    listOf(tools).some((tool) => listOf(fieldsOf(tool).functionDeclarations).length > 0)
      ? undefined
      : JSON.stringify({
          reasoning: '',
          next_speaker: 'user',
          model_choice: 'flash',
          complexity_reasoning: '',
          complexity_score: 1,
        }),
  events: (turn) => [geminiChunk(turn)],
  whole: (turn, _body, url) => (url.includes('stream') ? undefined : geminiChunk(turn)),
};

export class ScriptedModel {
  /** Each request of the agent's loop takes the next call, and ends the turn when there is none. */
  script: Call[] = [];
  /** The body of every request of the agent's loop. */
  readonly requests: string[] = [];
  private turns = 0;
  private readonly server = createServer((request, response) => void this.serve(request, response));

  /** Gives its address. */
  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1').unref(), 'listening');
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url = '', method } = request;
    const sendJson = (value: Fields, status: number = 200): void =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    const bytes = await buffer(request).catch(() => undefined);
    if (/count_?tokens/i.test(url)) return sendJson({ input_tokens: 10, totalTokens: 10 });
    const api = [anthropic, openai, gemini].find(({ path }) => path.test(url));
    if (!api || !bytes || method !== 'POST') return sendJson({ error: { message: 'Not scripted.' } }, 404);

    const text = String(bytes);
    const body: Fields = JSON.parse(text);
    const aside = api.aside(body);
    if (aside === undefined) this.requests.push(text);
    const next = this.script.findIndex(({ inSubagent = false }) => inSubagent !== text.includes(PROMPT));
    const [call] = aside === undefined && next !== -1 ? this.script.splice(next, 1) : [];
    const id = `call_${++this.turns}`;
    const turn = call ? { id, call } : { id, text: aside ?? 'Done.' };

    const whole = api.whole(turn, body, url);
    if (whole) return sendJson(whole);
    const frames = api
      .events(turn, body)
      .map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(frames.join(''));
  }
}
