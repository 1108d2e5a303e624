// Who is calling: tokens, the limit on failed sign-ins, and connections that end when their token is revoked.
import type { IncomingMessage } from 'node:http';
import type { Writable } from 'node:stream';
import { TRPCError } from '@trpc/server';
import { findToken, hashOf, listTokens, noteUse } from '../db/queries/tokens';
import { ownerToken } from '../proxy/audit/destination';
import { whoAndWhere } from '../proxy/identity';
import type { App, Caller } from './context';

const MAX_FAILURES = 20;
export const FAILURE_WINDOW_MS = 60_000;
const MAX_REMEMBERED_CLIENTS = 10_000;

/** What the owner is called in histories and notices. */
export const ownerName = (): string => whoAndWhere().person ?? 'owner';

export const bearerOf = (request: IncomingMessage): string | undefined =>
  /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];

export class Access {
  private readonly ownerHash: string;
  private readonly owner: Caller = { name: ownerName(), role: 'owner' };
  private readonly failures = new Map<string, number>();
  private windowEnd = 0;
  /** The token behind each open socket and unfinished response. */
  private readonly connections = new Map<Writable, number>();

  constructor(
    private readonly app: Pick<App, 'db' | 'folder'>,
    private readonly isBehindProxy: boolean,
  ) {
    this.ownerHash = hashOf(ownerToken(app.folder));
    app.db.changes.on('change', (topic) => topic === 'tokens' && this.closeRevoked());
  }

  /** A good token always passes, so that nobody can lock out a colleague who shares their address. */
  identify(request: IncomingMessage, secret: string | undefined, connection: Writable): Caller | undefined {
    if (!secret) return undefined;
    if (hashOf(secret) === this.ownerHash) return this.owner;
    const token = findToken(this.app.db, secret);
    if (!token) this.countFailure(request);
    if (!token || token.revokedAt !== null) return undefined;
    noteUse(this.app.db, token);
    this.connections.set(connection, token.id);
    connection.once('close', () => this.connections.delete(connection));
    return { name: token.name, person: token.name, role: token.role, tokenId: token.id };
  }

  private countFailure({ headers, socket }: IncomingMessage): void {
    if (Date.now() > this.windowEnd || this.failures.size > MAX_REMEMBERED_CLIENTS) {
      this.failures.clear();
      this.windowEnd = Date.now() + FAILURE_WINDOW_MS;
    }
    // Only the last address is the reverse proxy's own word; the client may have written the others.
    const forwarded = this.isBehindProxy
      ? String(headers['x-forwarded-for'] ?? '')
          .split(',')
          .at(-1)
      : '';
    const client = `${socket.remoteAddress} ${forwarded?.trim().slice(0, 64)}`;
    const failures = (this.failures.get(client) ?? 0) + 1;
    this.failures.set(client, failures);
    if (failures > MAX_FAILURES) {
      throw new TRPCError({ code: 'TOO_MANY_REQUESTS', message: 'Too many failed sign-ins. Wait a minute.' });
    }
  }

  private closeRevoked(): void {
    const inForce = new Set(listTokens(this.app.db).flatMap(({ id, revokedAt }) => (revokedAt === null ? id : [])));
    for (const [connection, token] of this.connections) if (!inForce.has(token)) connection.destroy();
  }
}
