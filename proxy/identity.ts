import { createHash, randomBytes } from 'node:crypto';
import { homedir, hostname, userInfo } from 'node:os';
import type { SessionInfo } from './audit/schema';

/** Who is working, and where. On a team server the token's name replaces `person`. */
export function whoAndWhere(): SessionInfo {
  return { person: process.env.USER || process.env.USERNAME || accountName(), host: hostname(), home: homedir() };
}

function accountName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined; // A container may run under a user id without an account.
  }
}

const PROCESS_ID = `${Date.now().toString(36)}${randomBytes(5).toString('hex')}`;
let issued = 0;

/** Ids of one process share a prefix, which keeps them together in the database's index. */
export function newId(): string {
  return `${PROCESS_ID}-${(issued++).toString(36)}`;
}

/** The same id for the same parts, so that a later process continues the same session. */
export function stableId(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}
