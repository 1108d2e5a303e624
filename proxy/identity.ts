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

/** Whether one of this user's processes has the id. */
export function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

const PROCESS_ID = `${Date.now().toString(36).padStart(9, '0')}-${randomBytes(5).toString('hex')}`;
let issued = 0;

/** Ids sort by the age of their process and share its prefix, which keeps them together in the database's index. */
export function newId(): string {
  return `${PROCESS_ID}-${(issued++).toString(36)}`;
}

/** The same id for the same parts, so that a later process continues the same session. */
export function stableId(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}
