import { eq, gt } from 'drizzle-orm';
import type { AuditRecord } from '../../proxy/audit/schema';
import type { Db } from '../database';
import { cursors } from '../schema/cursors';
import { records, sessions } from '../schema/events';
import type { SessionRow } from '../session';

export type CursorName = (typeof cursors.$inferSelect)['name'];

export function readCursor(db: Db, name: CursorName): number | undefined {
  return db.select().from(cursors).where(eq(cursors.name, name)).get()?.position;
}

export function saveCursor(db: Db, name: CursorName, position: number): void {
  db.insert(cursors).values({ name, position }).onConflictDoUpdate({ target: cursors.name, set: { position } }).run();
}

export interface RecordInSession extends Pick<SessionRow, 'source' | 'person' | 'host' | 'project' | 'agent'> {
  cursor: number;
  record: AuditRecord;
}

/** Records in the order in which they were stored. */
export function recordsAfter(db: Db, cursor: number, limit: number): RecordInSession[] {
  const { source, person, host, project, agent } = sessions;
  return db
    .select({ cursor: records.id, json: records.json, source, person, host, project, agent })
    .from(records)
    .innerJoin(sessions, eq(sessions.id, records.session))
    .where(gt(records.id, cursor))
    .orderBy(records.id)
    .limit(limit)
    .all()
    .map(({ json, ...row }) => ({ ...row, record: JSON.parse(json) }));
}
