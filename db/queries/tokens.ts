// Team tokens. Only their hashes are kept: they are random, so a fast hash is enough.
import { createHash } from 'node:crypto';
import { and, desc, eq, getTableColumns, isNull, sql } from 'drizzle-orm';
import { newToken } from '../../proxy/audit/destination';
import { UserError } from '../../proxy/errors';
import type { Db } from '../database';
import { type Role, tokens } from '../schema/access';
import { storeNotice } from './store';

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@+'-]{0,63}$/u;
const USE_PRECISION_MS = 60_000;

const { hash: _hash, ...shown } = getTableColumns(tokens);
export type Token = Omit<typeof tokens.$inferSelect, 'hash'>;

export const hashOf = (secret: string): string => createHash('sha256').update(secret).digest('hex');

export function listTokens(db: Db): Token[] {
  return db.select(shown).from(tokens).orderBy(sql`${tokens.revokedAt} is not null`, desc(tokens.id)).all();
}

/** A person may hold several tokens. `secret` is never available again. */
export function createToken(
  db: Db,
  { name: typed, role }: { name: string; role: Role },
  by: string,
): Token & { secret: string } {
  const name = typed.trim().normalize('NFC');
  if (!NAME.test(name)) {
    throw new UserError(
      "A token's name is 1 to 64 letters, digits, spaces or . _ @ + ' -, and starts with a letter or digit.",
      2,
    );
  }
  const secret = newToken();
  const token = db
    .insert(tokens)
    .values({ name, role, hash: hashOf(secret), createdAt: Date.now() })
    .returning(shown)
    .get();
  storeNotice(db, by, { code: 'token-created', text: `${by} made ${role} token ${token.id} for ${name}.` });
  db.changes.announce('tokens');
  return { ...token, secret };
}

export function revokeToken(db: Db, id: number, by: string): Token {
  const token = db
    .update(tokens)
    .set({ revokedAt: Date.now() })
    .where(and(eq(tokens.id, id), isNull(tokens.revokedAt)))
    .returning(shown)
    .get();
  if (!token) throw new UserError(`There is no token ${id} in force.`);
  db.changes.announce('tokens');
  storeNotice(db, by, { code: 'token-revoked', text: `${by} revoked ${token.role} token ${id} of ${token.name}.` });
  return token;
}

/** The token with that secret, revoked or not. */
export function findToken(db: Db, secret: string): Token | undefined {
  return db
    .select(shown)
    .from(tokens)
    .where(eq(tokens.hash, hashOf(secret)))
    .get();
}

export function noteUse(db: Db, { id, usedAt }: Token): void {
  const now = Date.now();
  if (now - (usedAt ?? 0) < USE_PRECISION_MS) return;
  // A full disk must not lock out the admin who would free it.
  db.free.then(() => db.update(tokens).set({ usedAt: now }).where(eq(tokens.id, id)).run()).catch(() => {});
}
