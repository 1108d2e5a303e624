// Reading incidents, and what people do with them.
import { and, asc, desc, eq, getTableColumns, gt, inArray, ne, or, type SQL, sql } from 'drizzle-orm';
import { type Db, transaction } from '../database';
import { POSITIONS_PER_MS } from '../event';
import { events, sessions, shapes } from '../schema/events';
import {
  type Fate,
  INCIDENT_STATES,
  type IncidentState,
  incidentLog,
  incidents,
  occurrences,
} from '../schema/incidents';
import { among, contains } from '../search/conditions';
import type { SessionRow } from '../session';

export const INCIDENT_ORDERS = ['latest', 'frequent', 'urgent'] as const;

export interface IncidentFilter {
  /** Words that must each be in the rule, the target or the project. */
  text?: string;
  fate?: Fate;
}

const total = sql<number>`${incidents.prevented} + ${incidents.observed} + ${incidents.approved}`;

const ORDERS: Record<(typeof INCIDENT_ORDERS)[number], SQL[]> = {
  latest: [],
  frequent: [desc(total)],
  urgent: [desc(gt(incidents.observed, 0))],
};

function matching({ text = '', fate }: IncidentFilter): SQL | undefined {
  const words = text.split(/\s+/).filter(Boolean);
  return and(
    fate && gt(incidents[fate], 0),
    ...words.map((word) =>
      or(...[incidents.rule, incidents.target, incidents.project].map((column) => contains(column, word))),
    ),
  );
}

/** In the order asked for, each with a word on its latest event. */
function loadIncidents(db: Db, ids: number[]) {
  const rows = db
    .select({
      ...getTableColumns(incidents),
      count: total,
      firstAt: sql<number>`${incidents.first} / ${sql.raw(String(POSITIONS_PER_MS))}`,
      lastAt: events.time,
      event: events.key,
      summary: events.summary,
      kind: shapes.kind,
      person: sessions.person,
      agent: sessions.agent,
      source: sessions.source,
      home: sql<string | null>`${sessions.info} ->> 'home'`,
    })
    .from(incidents)
    .innerJoin(events, eq(events.id, incidents.last))
    .innerJoin(shapes, eq(shapes.id, events.shape))
    .innerJoin(sessions, eq(sessions.id, events.session))
    .where(among(incidents.id, ids))
    .all();
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}
export type Incident = ReturnType<typeof loadIncidents>[number];

export const findIncident = (db: Db, id: number): Incident | undefined => loadIncidents(db, [id])[0];

export function listIncidents(
  db: Db,
  query: IncidentFilter & { state?: IncidentState; order: keyof typeof ORDERS; limit: number; offset: number },
): Incident[] {
  const rows = db
    .select({ id: incidents.id })
    .from(incidents)
    .where(and(query.state && eq(incidents.state, query.state), matching(query)))
    .orderBy(...ORDERS[query.order], desc(incidents.last))
    .limit(query.limit)
    .offset(query.offset)
    .all();
  return loadIncidents(
    db,
    rows.map(({ id }) => id),
  );
}

/** One pass in the table's own order: grouping would walk the index, and look up each row to filter it. */
export function countIncidents(db: Db, filter: IncidentFilter): Record<IncidentState, number> {
  const counts = INCIDENT_STATES.map((state) => [state, sql`count(*) filter (where ${eq(incidents.state, state)})`]);
  const row = db.select(Object.fromEntries(counts)).from(incidents).where(matching(filter)).get();
  return row as Record<IncidentState, number>;
}

export function incidentOf(db: Db, position: number): { id: number; state: IncidentState } | undefined {
  return db
    .select({ id: incidents.id, state: incidents.state })
    .from(occurrences)
    .innerJoin(incidents, eq(incidents.id, occurrences.incident))
    .where(eq(occurrences.event, position))
    .get();
}

/** The session of the event at a position. */
export function sessionAt(db: Db, position: number): SessionRow | undefined {
  const ofEvent = db.select({ id: events.session }).from(events).where(eq(events.id, position));
  return db.select().from(sessions).where(inArray(sessions.id, ofEvent)).get();
}

/** The positions of an incident's events, newest first. */
export function occurrencesOf(db: Db, incident: number, limit: number): number[] {
  return db
    .select({ event: occurrences.event })
    .from(occurrences)
    .where(eq(occurrences.incident, incident))
    .orderBy(desc(occurrences.event))
    .limit(limit)
    .all()
    .map(({ event }) => event);
}

export type LogEntry = typeof incidentLog.$inferSelect;

export function logOf(db: Db, incident: number): LogEntry[] {
  return db.select().from(incidentLog).where(eq(incidentLog.incident, incident)).orderBy(incidentLog.id).all();
}

export function addToLog(db: Db, entry: Pick<LogEntry, 'incident' | 'author' | 'kind' | 'text'>): void {
  db.insert(incidentLog)
    .values({ ...entry, time: Date.now() })
    .run();
  db.changes.announce('incidents');
}

/** Returns how many were not in that state yet. */
export function setIncidentState(db: Db, ids: number[], state: IncidentState, author: string): number {
  const changed = transaction(db, () => {
    const rows = db
      .update(incidents)
      .set({ state })
      .where(and(among(incidents.id, ids), ne(incidents.state, state)))
      .returning({ incident: incidents.id })
      .all();
    const entry = { time: Date.now(), kind: 'state', author, state } as const;
    if (rows.length > 0)
      db.insert(incidentLog)
        .values(rows.map((row) => ({ ...row, ...entry })))
        .run();
    return rows.length;
  });
  db.changes.announce('incidents');
  return changed;
}

/** Incidents that were opened or reopened after the cursor, oldest first, without the samples'. */
export function incidentsOpenedAfter(
  db: Db,
  cursor: number,
  limit: number,
): { cursor: number; reopened: boolean; incident: Incident }[] {
  const entries = db
    .select({ id: incidentLog.id, kind: incidentLog.kind, incident: incidentLog.incident })
    .from(incidentLog)
    .innerJoin(incidents, eq(incidents.id, incidentLog.incident))
    .where(
      and(gt(incidentLog.id, cursor), inArray(incidentLog.kind, ['opened', 'reopened']), eq(incidents.sample, false)),
    )
    .orderBy(asc(incidentLog.id))
    .limit(limit)
    .all();
  return entries.flatMap(({ id, kind, incident }) =>
    loadIncidents(db, [incident]).map((incident) => ({ cursor: id, reopened: kind === 'reopened', incident })),
  );
}

/** The cursor from which only later incidents count. */
export function lastIncidentCursor(db: Db): number {
  return db.select({ id: incidentLog.id }).from(incidentLog).orderBy(desc(incidentLog.id)).limit(1).get()?.id ?? 0;
}
