// The only deletions: whole sessions, so that what remains always reads as it happened.
import { and, eq, isNull, type SQL, sql } from 'drizzle-orm';
import { type Db, transaction } from '../database';
import { events, records, sessions, tallies } from '../schema/events';
import { among } from '../search/conditions';
import { dropEmptyIncidents, openEvidence } from './incidents';

const SESSIONS_AT_ONCE = 10;

function removeSession(db: Db, session: number): void {
  const positions = sql`(select id from events where session = ${session})`;
  db.run(sql`delete from words where rowid in ${positions}`);
  db.delete(records).where(sql`${records.event} in ${positions}`).run();
  db.delete(records)
    .where(and(isNull(records.event), eq(records.session, session)))
    .run();
  db.delete(events).where(eq(events.session, session)).run();
  db.delete(tallies).where(eq(tallies.session, session)).run();
  db.delete(sessions).where(eq(sessions.id, session)).run();
}

function removeSessions(db: Db, which: SQL | undefined, limit: number = -1): number {
  const removed = transaction(db, () => {
    const found = db.select({ id: sessions.id }).from(sessions).where(which).limit(limit).all();
    for (const { id } of found) removeSession(db, id);
    if (found.length > 0) dropEmptyIncidents(db);
    return found.length;
  });
  if (removed > 0) for (const topic of ['events', 'incidents'] as const) db.changes.announce(topic);
  return removed;
}

/** Returns how many sessions it removed. */
export function removeSampleSessions(db: Db): number {
  return removeSessions(db, eq(sessions.source, 'sample'));
}

/** The sessions that have been silent since before `time`, but for those with evidence of an open incident. */
function isExpired(db: Db, time: number): SQL {
  return sql`${sessions.lastAt} < ${time}
    and ${sessions.id} not in (select ${events.session} from ${events} where ${among(events.id, openEvidence(db))})`;
}

/** Removes a few expired sessions, so that one call is short. Returns how many. */
export function removeExpiredSessions(db: Db, time: number): number {
  return removeSessions(db, isExpired(db, time), SESSIONS_AT_ONCE);
}
