// One connection to a server's /ws/ingest.
import { hostname } from 'node:os';
import WebSocket from 'ws';
import { version } from '../../package.json';
import { codeOf, UserError } from '../errors';
import type { Destination } from './destination';
import type { Receiver } from './outbox';
import {
  INGEST_PATH,
  MAX_FRAME_BYTES,
  type ProxyMessage,
  type ProxyStatus,
  type PushedPolicy,
  parseMessage,
  ServerMessage,
} from './wire';

const CONNECT_MS = 10_000;
const ACK_MS = 60_000;
const KEEP_ALIVE_MS = 30_000;

/** The server was reached, and does not take the token. */
export class TokenRefused extends UserError {}

export class Connection implements Receiver {
  /** Resolves with the server's first message, its policy. */
  readonly opened: Promise<PushedPolicy>;
  /** Resolves with the reason. */
  readonly closed: Promise<Error>;
  readonly #socket: WebSocket;
  #fault: Error | undefined;
  #onAck: (() => void) | undefined;

  constructor({ url, token }: Omit<Destination, 'team'>, onPolicy: (policy: PushedPolicy) => void = () => {}) {
    const socket = new WebSocket(url.replace(/^http/, 'ws') + INGEST_PATH, {
      headers: { authorization: `Bearer ${token}` },
      maxPayload: MAX_FRAME_BYTES,
      perMessageDeflate: false,
    });
    this.#socket = socket;
    const timer = this.#deadline(CONNECT_MS);
    // The kernel notices a dead peer, so no timer has to tick here.
    socket.on('upgrade', (response) => response.socket.setKeepAlive(true, KEEP_ALIVE_MS));
    socket.on('unexpected-response', (_request, { statusCode }) => this.close(refusal(url, statusCode)));
    socket.on('error', (error) => this.close(unreachable(url, error)));
    this.closed = new Promise((resolve) => {
      socket.on('close', () => resolve(this.#fault ?? new UserError(`${url} closed the connection.`)));
    });
    this.opened = new Promise((resolve, reject) => {
      void this.closed.then(reject);
      socket.on('message', (data) => {
        const message = parseMessage(ServerMessage, data.toString());
        if (message?.type === 'ack') this.#onAck?.();
        else if (message?.type === 'retry') this.close(new UserError(message.reason));
        else if (message) {
          clearTimeout(timer);
          onPolicy(message);
          resolve(message);
        }
      });
    });
  }

  /** One batch at a time, which is all the flow control that is needed. */
  store(lines: Buffer): Promise<void> {
    return new Promise((resolve, reject) => {
      const timer = this.#deadline(ACK_MS);
      const fail = (): void => reject(this.#fault ?? new Error('The connection is closed.'));
      this.#socket.once('close', fail).send(lines, (error) => error && fail());
      this.#onAck = () => {
        clearTimeout(timer);
        this.#socket.off('close', fail);
        resolve();
      };
    });
  }

  abandoned(journal: string): void {
    this.#say({ type: 'abandoned', journal });
  }

  report(status: Omit<ProxyStatus, 'type' | 'host' | 'version'>): void {
    this.#say({ type: 'status', host: hostname(), version, ...status });
  }

  /** It does not wait for the server. What was sent before still arrives. */
  close(fault?: Error): void {
    this.#fault ??= fault;
    this.#socket.terminate();
  }

  #say(message: ProxyMessage): void {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  #deadline(ms: number): NodeJS.Timeout {
    return setTimeout(() => this.close(new UserError(`${this.#socket.url} does not answer.`)), ms).unref();
  }
}

function unreachable(url: string, error: Error): UserError {
  const isUntrusted = /SELF_SIGNED|^UNABLE_TO_/.test(codeOf(error) ?? '');
  const hint = isUntrusted ? ' To trust a private certificate authority, name its file in NODE_EXTRA_CA_CERTS.' : '';
  return new UserError(`Cannot reach ${url}: ${error.message || codeOf(error)}.${hint}`);
}

function refusal(url: string, status: number | undefined): UserError {
  if (status === 401) return new TokenRefused(`${url} does not know this token, or it was revoked.`);
  if (status === 403) {
    return new TokenRefused(
      `${url} refused: the token needs the proxy role, and the address must be the server's own.`,
    );
  }
  return new UserError(
    `${url}${INGEST_PATH} answered with HTTP ${status}. Check the address, and that a reverse proxy passes WebSocket upgrades on.`,
  );
}
