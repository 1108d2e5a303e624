import { EventEmitter, once } from 'node:events';
import type { Readable, Writable } from 'node:stream';

// biome-ignore lint/suspicious/noExplicitAny: tests reach into messages of any shape
export type Json = any;

const PATIENCE_MS = 30_000;

/** One end of an ACP connection, in a test's hands. */
export class Endpoint {
  /** Every line that arrived, with its line end. */
  readonly lines: string[] = [];
  /** Every message that arrived, with batches flattened. */
  readonly received: Json[] = [];
  /** Results by method. A request without a handler, or whose handler gives undefined, stays unanswered. */
  readonly handlers: Record<string, (params: Json, message: Json) => unknown> = {};
  private readonly arrivals = new EventEmitter().setMaxListeners(0);
  private nextId = 0;

  constructor(
    input: Readable,
    readonly output: Writable,
  ) {
    let rest = '';
    output.on('error', () => {});
    input.setEncoding('utf8').on('data', (chunk: string) => {
      const parts = chunk.split('\n');
      parts[0] = rest + parts[0];
      rest = parts.pop() ?? '';
      for (const line of parts) this.take(`${line}\n`);
    });
  }

  send(message: object): void {
    this.output.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  /** Gives the whole response, with its `result` or `error`. */
  request(method: string, params: object, id: number | string = this.nextId++): Promise<Json> {
    const response = this.next((message) => message.id === id && !('method' in message), this.received.length);
    this.send({ id, method, params });
    return response;
  }

  /** The first message that fits, whether it has arrived already or is still to come. */
  async next(fits: string | ((message: Json) => unknown), from: number = 0): Promise<Json> {
    const test = typeof fits === 'string' ? (message: Json) => message.method === fits : fits;
    for (let index = from; ; index++) {
      if (index === this.received.length) {
        await once(this.arrivals, 'line', { signal: AbortSignal.timeout(PATIENCE_MS) });
      }
      if (index < this.received.length && test(this.received[index])) return this.received[index];
    }
  }

  all(method: string): Json[] {
    return this.received.filter((message) => message.method === method);
  }

  private take(line: string): void {
    this.lines.push(line);
    const messages = [JSON.parse(line)].flat();
    for (const message of messages) {
      this.received.push(message);
      void this.answer(message);
    }
    if (messages.length > 0) this.arrivals.emit('line');
  }

  private async answer(message: Json): Promise<void> {
    const result = await this.handlers[message.method]?.(message.params, message);
    if (result !== undefined && 'id' in message) this.send({ id: message.id, result });
  }
}
