import type { Writable } from 'node:stream';
import type { Message, Reply } from '../acp/message';
import { serialise } from './frame';

/** The sending half of the connection to the IDE or to the agent. */
export class Peer {
  /** Requests that this peer made and that wait for the other side's answer. */
  readonly waiting = new Map<unknown, Message>();
  /** The proxy's own requests to this peer. */
  private readonly asked = new Map<string, (response: Message) => void>();
  // Older JetBrains IDEs take only 32-bit integers as ids. Peers count from zero, so start far above them.
  private nextId = 2 ** 30 + Math.floor(Math.random() * 2 ** 29);
  private run: { bytes: Buffer; start: number; end: number } | undefined;

  constructor(
    readonly output: Writable,
    private readonly isTaken: (id: number) => boolean,
  ) {}

  /** Passes bytes on as they came. Neighbouring lines leave in one write, at `flush`. */
  copy(bytes: Buffer, start: number, end: number): void {
    if (this.run?.bytes === bytes && this.run.end === start) this.run.end = end;
    else {
      this.flush();
      this.run = { bytes, start, end };
    }
  }

  flush(): void {
    if (!this.run) return;
    const { bytes, start, end } = this.run;
    this.run = undefined;
    if (this.output.writable) this.output.write(end - start === bytes.length ? bytes : bytes.subarray(start, end));
  }

  send(messages: Message[], batch: boolean = false): void {
    this.flush();
    if (messages.length > 0 && this.output.writable) this.output.write(serialise(messages, batch));
  }

  notify(method: string, params: unknown): void {
    this.send([{ jsonrpc: '2.0', method, params }]);
  }

  reply(id: unknown, reply: Reply): void {
    this.send([{ jsonrpc: '2.0', id, ...reply }]);
  }

  /** A request of the proxy's own. Gives the response, or undefined once `signal` has withdrawn it. */
  request(method: string, params: unknown, signal?: AbortSignal): Promise<Message | undefined> {
    if (signal?.aborted) return Promise.resolve(undefined);
    while (this.isTaken(this.nextId)) this.nextId++;
    const id = this.nextId++;
    return new Promise((resolve) => {
      // The id stays reserved, so that a late answer is swallowed.
      const withdraw = (): void => {
        this.notify('$/cancel_request', { requestId: id });
        resolve(undefined);
      };
      signal?.addEventListener('abort', withdraw, { once: true });
      this.asked.set(String(id), (response) => {
        signal?.removeEventListener('abort', withdraw);
        resolve(response);
      });
      this.send([{ jsonrpc: '2.0', id, method, params }]);
    });
  }

  /** Whether one of the proxy's own requests to this peer has that id. */
  owns(id: unknown): boolean {
    return this.asked.size > 0 && typeof id !== 'object' && this.asked.has(String(id));
  }

  settle(response: Message): void {
    this.asked.get(String(response.id))?.(response);
    this.asked.delete(String(response.id));
  }
}
