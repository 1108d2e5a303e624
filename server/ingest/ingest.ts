// /ws/ingest: takes proxies' records, acknowledges them after the commit, and hands out the policy.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { TRPCError } from '@trpc/server';
import { type WebSocket, WebSocketServer } from 'ws';
import { endSessionsOf } from '../../db/queries/proxies';
import { MAX_FRAME_BYTES, ProxyMessage, parseMessage, type ServerMessage } from '../../proxy/audit/wire';
import { messageOf } from '../../proxy/errors';
import type { App, Caller } from '../context';
import { Intake, noteRefusals, type Receipt } from './intake';
import { JournalSweeper } from './journals';

const MOST_CONNECTIONS_A_TOKEN = 256;
const MOST_UNREAD_BYTES = 4 * 2 ** 20;
const LONGEST_MESSAGE = 4096;
const KEEP_ALIVE_MS = 30_000;
const WARN_EVERY_MS = 60_000;
const DRAIN_MS = 5000;
const GOING_AWAY = 1001;

function say(socket: WebSocket, message: ServerMessage): void {
  if (socket.bufferedAmount > MOST_UNREAD_BYTES) socket.terminate();
  else socket.send(JSON.stringify(message));
}

export class Ingest {
  // One message a turn of the event loop, so that a flood of small ones cannot hold it.
  readonly #server = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_FRAME_BYTES,
    allowSynchronousEvents: false,
  });
  /** `work` is the end of the connection's own queue. */
  readonly #proxies = new Map<WebSocket, { caller: Caller; work: Promise<void> }>();
  readonly #warnedAt = new Map<string, number>();
  readonly #intake: Intake;
  readonly #sweeper: JournalSweeper;

  constructor(private readonly app: App) {
    this.#intake = new Intake(app.db);
    this.#sweeper = new JournalSweeper(app, this.#intake);
    app.policy.subscribe(() => {
      for (const [socket, { caller }] of this.#proxies) this.#sendPolicy(socket, caller);
    });
  }

  accept(request: IncomingMessage, stream: Duplex, head: Buffer, caller: Caller): void {
    const theirs = [...this.#proxies.values()].filter((proxy) => proxy.caller.tokenId === caller.tokenId);
    if (theirs.length >= MOST_CONNECTIONS_A_TOKEN) {
      throw new TRPCError({ code: 'TOO_MANY_REQUESTS', message: 'This token has too many connections.' });
    }
    request.socket.setKeepAlive(true, KEEP_ALIVE_MS);
    this.#server.handleUpgrade(request, stream, head, (socket) => this.#serve(socket, caller));
  }

  /** Stores and acknowledges what has arrived. The rest stays in the proxies' journals. */
  async close(): Promise<void> {
    this.#server.close();
    const deadline = setTimeout(() => this.#intake.close(), DRAIN_MS);
    const leaving = [...this.#proxies].map(async ([socket, { work }]) => {
      await work;
      this.app.fleet.leave(socket);
      socket.close(GOING_AWAY);
    });
    await Promise.all([...leaving, this.#sweeper.close()]);
    clearTimeout(deadline);
    await this.#intake.close();
    this.app.fleet.save();
  }

  #serve(socket: WebSocket, caller: Caller): void {
    const proxy = { caller, work: Promise.resolve() };
    let unanswered = 0;
    const inTurn = (step: () => void | Promise<void>): void => {
      proxy.work = proxy.work.then(step).catch((error) => console.error(`acp-guard: ${messageOf(error)}`));
    };
    this.#proxies.set(socket, proxy);
    socket.on('message', (data: Buffer, isBinary) => {
      if (this.app.stopping.aborted) return;
      // Nothing more is read until this is answered, so a flooding proxy only fills its own buffers.
      socket.pause();
      unanswered++;
      inTurn(() => this.#take(socket, caller, data, isBinary).finally(() => --unanswered === 0 && socket.resume()));
    });
    // An oversized or malformed frame: `ws` closes the connection, with a code that says which.
    socket.on('error', () => {});
    socket.on('close', () =>
      inTurn(() => {
        this.#proxies.delete(socket);
        this.app.fleet.leave(socket);
        if (caller.role === 'owner') this.#sweeper.soon();
      }),
    );
    this.#sendPolicy(socket, caller);
  }

  async #take(socket: WebSocket, caller: Caller, data: Buffer, isBinary: boolean): Promise<void> {
    const message = isBinary || data.length > LONGEST_MESSAGE ? undefined : parseMessage(ProxyMessage, data.toString());
    if (message?.type === 'status') return this.app.fleet.report(socket, caller.name, message);
    const { db } = this.app;
    if (message?.type === 'abandoned') return db.free.then(() => endSessionsOf(db, message.journal, caller));

    let receipt: Receipt;
    this.app.fleet.heardFrom(socket);
    try {
      receipt = await this.#intake.store(data, caller);
    } catch (error) {
      return say(socket, { type: 'retry', reason: messageOf(error) });
    }
    say(socket, { type: 'ack', refused: receipt.refused });
    if (receipt.refusals > 0 && Date.now() - (this.#warnedAt.get(caller.name) ?? 0) > WARN_EVERY_MS) {
      this.#warnedAt.set(caller.name, Date.now());
      noteRefusals(db, receipt, caller.name);
    }
  }

  #sendPolicy(socket: WebSocket, { name }: Caller): void {
    const { version, text } = this.app.policy.current;
    say(socket, { type: 'policy', version, text, person: name });
  }
}
