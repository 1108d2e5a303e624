// Reading events and records whose place is known.
import { eq, getTableColumns, gt, max, sql } from 'drizzle-orm';
import type { AuditRecord } from '../../proxy/audit/schema';
import type { Db } from '../database';
import { type AuditEvent, foldEvent } from '../event';
import { events, records, sessions, shapes } from '../schema/events';
import { among } from '../search/conditions';
import type { SessionRow } from '../session';

function inOrderOf<Row extends { position: number }>(positions: number[], rows: Row[]): Row[] {
  const found = new Map(rows.map((row) => [row.position, row]));
  return positions.flatMap((position) => found.get(position) ?? []);
}

/** The fields of a session that go with each of its events. */
const origin = {
  title: sessions.title,
  person: sessions.person,
  project: sessions.project,
  agent: sessions.agent,
  source: sessions.source,
};

export type LoadedEvent = AuditEvent & Pick<SessionRow, keyof typeof origin>;

/** Whole events, in the order asked for. */
export function loadEvents(db: Db, positions: number[]): LoadedEvent[] {
  const rows = db
    .select({
      position: events.id,
      closedAt: sessions.closedAt,
      json: sql<string>`(select group_concat(json) from records where event = ${events.id})`,
      ...origin,
    })
    .from(events)
    .innerJoin(sessions, eq(sessions.id, events.session))
    .where(among(events.id, positions))
    .all();
  return inOrderOf(positions, rows).map(({ position, closedAt, json, ...from }) =>
    Object.assign(foldEvent(JSON.parse(`[${json}]`), position, closedAt), from),
  );
}

const { id: _id, key: _key, ...shapeColumns } = getTableColumns(shapes);

/** Light rows for lists, in the order asked for. */
export function loadRows(db: Db, positions: number[]) {
  const { key: id, id: position, time, summary } = events;
  const rows = db
    .select({ id, position, session: sessions.key, time, summary, ...shapeColumns, ...origin })
    .from(events)
    .innerJoin(shapes, eq(shapes.id, events.shape))
    .innerJoin(sessions, eq(sessions.id, events.session))
    .where(among(events.id, positions))
    .all();
  return inOrderOf(positions, rows);
}
export type EventRow = ReturnType<typeof loadRows>[number];

export function positionOf(db: Db, id: string): number | undefined {
  return db.select({ id: events.id }).from(events).where(eq(events.key, id)).get()?.id;
}

export function findEvent(db: Db, id: string): LoadedEvent | undefined {
  const position = positionOf(db, id);
  return position === undefined ? undefined : loadEvents(db, [position])[0];
}

export function recordsOf(db: Db, position: number): AuditRecord[] {
  const rows = db
    .select({ json: records.json })
    .from(records)
    .where(eq(records.event, position))
    .orderBy(records.id)
    .all();
  return rows.map(({ json }) => JSON.parse(json));
}

/** The number of the record that was stored last. */
export function lastRevision(db: Db): number {
  return (
    db
      .select({ id: max(records.id) })
      .from(records)
      .get()?.id ?? 0
  );
}

/** The events that the next `limit` records after `revision` made or changed, and the revision to go on from. */
export function changedSince(db: Db, revision: number, limit: number): { positions: number[]; revision: number } {
  const rows = db
    .select({ id: records.id, event: records.event })
    .from(records)
    .where(gt(records.id, revision))
    .orderBy(records.id)
    .limit(limit)
    .all();
  return { positions: [...new Set(rows.flatMap(({ event }) => event ?? []))], revision: rows.at(-1)?.id ?? revision };
}
