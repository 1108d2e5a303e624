import type { Readable } from 'node:stream';
import { failure, fieldsOf, isRequest, isResponse, type Message, type Reply } from '../acp/message';
import { messageOf } from '../errors';
import { LineSplitter, MAX_LINE_BYTES } from '../lines';
import { glimpse, parseFrame } from './frame';
import type { Handling, Intercept, Passage } from './interceptor';
import type { Peer } from './peer';

/** Takes what went wrong, and the line if that was withheld. */
export type Report = (fault: string, line?: string) => void;

class Trip implements Passage {
  controller: AbortController | undefined;
  constructor(readonly request: Message | undefined) {}

  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    return this.controller.signal;
  }
}

/** Where the messages of one line end up. */
interface Outbox {
  onward: Message[];
  back: Message[];
}

/** One direction of the relay. */
export class Lane {
  readonly intercepts: Intercept[] = [];
  private readonly held = new Map<unknown, Trip>();
  /** Where order is kept: settles when the last message that is held or queued has gone on. */
  private queue: Promise<void> | undefined;

  constructor(
    private readonly source: Peer,
    private readonly target: Peer,
    private readonly report: Report,
    /** While a message is held, only responses overtake it. A prompt must not pass its session, nor a cancel its prompt. */
    private readonly keepsOrder: boolean,
  ) {}

  /** Resolves when the input has ended and all of it has been handed on. */
  pump(input: Readable): Promise<void> {
    const { output } = this.target;
    const lines = new LineSplitter({
      line: (bytes, start, end) => this.line(bytes, start, end),
      oversized: (head, tail) => this.oversized(head, tail),
    });
    input.on('data', (chunk: Buffer) => {
      lines.push(chunk);
      this.target.flush();
      if (output.writableNeedDrain) input.pause();
    });
    // Once the reader is gone, the input is drained so that its writer does not hang.
    for (const event of ['drain', 'error', 'close']) output.on(event, () => input.resume());
    return new Promise((resolve) => {
      const finish = (): void => {
        lines.end();
        this.target.flush();
        resolve(this.queue);
      };
      for (const event of ['end', 'error', 'close']) input.on(event, finish);
    });
  }

  private line(bytes: Buffer, start: number, end: number): void {
    const text = bytes.toString('utf8', start, end);
    const frame = parseFrame(text);
    if (typeof frame === 'string') {
      if (/\S/.test(text)) this.report(`Withheld a line that is ${frame}.`, text);
      return;
    }
    const { messages, batch, exact } = frame;
    const outbox: Outbox = { onward: [], back: [] };
    for (const message of messages) this.receive(message, outbox);
    const { onward, back } = outbox;
    if (exact && onward.length === messages.length && onward.every((message, index) => message === messages[index])) {
      this.target.copy(bytes, start, end);
    } else this.target.send(onward, batch);
    if (back.length > 0) this.source.send(back, batch);
  }

  private oversized(head: string, tail: string): void {
    const fault = `acp-guard refused a message of more than ${MAX_LINE_BYTES / 2 ** 20} MiB.`;
    this.report(fault);
    const { id = null, response } = glimpse(head, tail);
    const reply = failure('invalidRequest', fault);
    if (!response || id === null) {
      this.source.reply(id, reply);
      return;
    }
    const outbox: Outbox = { onward: [], back: [] };
    this.receive({ jsonrpc: '2.0', id, ...reply }, outbox);
    this.target.send(outbox.onward);
  }

  private receive(message: Message, outbox: Outbox): void {
    let request: Message | undefined;
    if (isResponse(message)) {
      if (this.source.owns(message.id)) {
        this.source.settle(message);
        return;
      }
      request = this.target.waiting.get(message.id);
      this.target.waiting.delete(message.id);
    } else if (message.id !== undefined && this.target.owns(message.id)) {
      // Its answer would be taken for the answer to the guard's own question.
      answer(message, failure('invalidRequest', 'This request id is in use. Retry with another.'), outbox);
      return;
    } else if (message.method === '$/cancel_request' && this.withdraw(fieldsOf(message.params).requestId)) return;

    const trip = new Trip(request);
    const ahead = isResponse(message) ? undefined : this.queue?.then(() => undefined);
    const held = ahead ? this.hold(message, trip, 0, ahead) : this.advance(message, trip, 0, outbox);
    if (!held || !this.keepsOrder) return;
    const queue = held.then(() => {
      if (this.queue === queue) this.queue = undefined;
    });
    this.queue = queue;
  }

  /** Takes a message through the interceptors. If one holds it, the promise settles when it has gone on. */
  private advance(original: Message, trip: Trip, from: number, outbox: Outbox): Promise<void> | undefined {
    let message = original;
    for (let step = from; step < this.intercepts.length; step++) {
      let handling: ReturnType<Intercept>;
      try {
        handling = this.intercepts[step]?.(message, trip);
      } catch (error) {
        handling = this.failClosed(message, error);
      }
      if (handling === undefined) continue;
      if (handling instanceof Promise) return this.hold(message, trip, step + 1, handling);
      if ('reply' in handling) {
        answer(message, handling.reply, outbox);
        return undefined;
      }
      message = handling.forward;
    }
    if (isRequest(message)) this.source.waiting.set(message.id, message);
    outbox.onward.push(message);
    return undefined;
  }

  private async hold(message: Message, trip: Trip, next: number, pending: Promise<Handling>): Promise<void> {
    if (isRequest(message)) this.held.set(message.id, trip);
    const handling = await pending.catch((error: unknown) => this.failClosed(message, error));
    if (trip.controller?.signal.aborted) return;
    if (this.held.get(message.id) === trip) this.held.delete(message.id);
    const outbox: Outbox = { onward: [], back: [] };
    let heldAgain: Promise<void> | undefined;
    if (handling && 'reply' in handling) answer(message, handling.reply, outbox);
    else heldAgain = this.advance(handling?.forward ?? message, trip, next, outbox);
    this.target.send(outbox.onward);
    this.source.send(outbox.back);
    await heldAgain;
  }

  private withdraw(id: unknown): boolean {
    const trip = this.held.get(id);
    if (!trip) return false;
    this.held.delete(id);
    trip.controller ??= new AbortController();
    trip.controller.abort();
    this.source.reply(id, failure('cancelled', 'Request cancelled'));
    return true;
  }

  isUsing(id: number): boolean {
    return [id, String(id)].some((form) => this.held.has(form) || this.source.waiting.has(form));
  }

  private failClosed(message: Message, error: unknown): Handling {
    const fault = `acp-guard could not check ${message.method ?? 'a response'}: ${messageOf(error)}`;
    this.report(fault);
    const reply = failure('refused', fault);
    return isResponse(message) ? { forward: { jsonrpc: '2.0', id: message.id, ...reply } } : { reply };
  }
}

function answer(message: Message, reply: Reply, outbox: Outbox): void {
  if (isRequest(message)) outbox.back.push({ jsonrpc: '2.0', id: message.id, ...reply });
}
