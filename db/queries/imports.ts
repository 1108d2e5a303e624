// What an import must know to add nothing twice.
import { and, eq, gte, sql } from 'drizzle-orm';
import type { SessionInfo } from '../../proxy/audit/schema';
import { type Db, perDatabase } from '../database';
import { positionAt } from '../event';
import { events, journals, records, sessions } from '../schema/events';
import { importedSpans } from '../schema/imports';

export interface Span {
  first: number;
  last: number;
}

const statements = perDatabase((db) => {
  const session = sql.placeholder('session');
  const { first, last } = importedSpans;
  const ofSession = eq(importedSpans.session, session);
  return {
    spans: db.select({ first, last }).from(importedSpans).where(ofSession).orderBy(first).prepare(),
    clear: db.delete(importedSpans).where(ofSession).prepare(),
    add: db
      .insert(importedSpans)
      .values({ session, first: sql.placeholder('first'), last: sql.placeholder('last') })
      .prepare(),
    info: db.select({ info: sessions.info }).from(sessions).where(eq(sessions.key, session)).prepare(),
    record: db
      .select({ id: records.id })
      .from(records)
      .innerJoin(journals, eq(journals.id, records.journal))
      .where(and(eq(journals.key, sql.placeholder('journal')), eq(records.seq, sql.placeholder('seq'))))
      .prepare(),
    event: db
      .select({ id: events.id })
      .from(events)
      .innerJoin(sessions, eq(sessions.id, events.session))
      .where(and(eq(events.key, sql.placeholder('event')), eq(sessions.key, session)))
      .prepare(),
  };
});

export const spansOf = (db: Db, session: string): Span[] => statements(db).spans.all({ session });

export function setSpans(db: Db, session: string, spans: Span[]): void {
  const { clear, add } = statements(db);
  clear.run({ session });
  for (const span of spans) add.run({ session, ...span });
}

export const storedInfo = (db: Db, session: string): SessionInfo | undefined =>
  statements(db).info.get({ session })?.info;

export const hasEvent = (db: Db, session: string, event: string): boolean =>
  statements(db).event.get({ session, event }) !== undefined;

export const hasRecord = (db: Db, { journal, seq }: { journal: string; seq: number }): boolean =>
  statements(db).record.get({ journal, seq }) !== undefined;

/** When the guard began to record each session itself, by the id that the agent gave it. */
export function guardedSince(db: Db): Map<string, number> {
  const acpId = sql<string>`${sessions.info} ->> 'acpId'`;
  const rows = db
    .select({ acpId, since: sql<number>`min(${sessions.startedAt})` })
    .from(sessions)
    .where(eq(sessions.source, 'live'))
    .groupBy(acpId)
    .all();
  return new Map(rows.map(({ acpId, since }) => [acpId, since]));
}

/** For `doctor`, which looks for the command that it has just sent. */
export function hasRecentSummary(db: Db, summary: string, since: number): boolean {
  const wanted = and(gte(events.id, positionAt(since)), eq(events.summary, summary));
  return db.select({ id: events.id }).from(events).where(wanted).get() !== undefined;
}
