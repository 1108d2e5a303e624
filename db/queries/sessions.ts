// The list of sessions, and one session's timeline.
import { and, asc, count, desc, eq, gt, or, type SQL, sql } from 'drizzle-orm';
import type { Db } from '../database';
import { events, sessions } from '../schema/events';
import { among, resembles } from '../search/conditions';
import { planQuery } from '../search/plan';
import { beyond, type Order, positionsOf, scan } from '../search/scan';
import type { SessionRow } from '../session';
import { type LoadedEvent, loadEvents, loadRows, positionOf } from './load';

const MAX_MARKS = 2000;
const MAX_FOUND = 1000;

const SORTS = {
  lastAt: sessions.lastAt,
  startedAt: sessions.startedAt,
  duration: sql`${sessions.lastAt} - ${sessions.startedAt}`,
  title: sql`${sessions.title} collate nocase`,
  person: sql`${sessions.person} collate nocase`,
  project: sql`${sessions.project} collate nocase`,
  agent: sql`${sessions.agent} collate nocase`,
  ide: sql`${sessions.ide} collate nocase`,
  events: sessions.events,
  prevented: sessions.prevented,
  observed: sessions.observed,
};
export const SESSION_SORTS = Object.keys(SORTS) as (keyof typeof SORTS)[];
export const SESSION_FILTERS = ['live', 'weak', 'prevented', 'observed'] as const;

const isListed = sql`${sessions.source} is not 'server'`;

function present(
  { id, key, owner, journal, infoTimes, openedAt, closedAt, ...row }: SessionRow,
  liveJournals: Set<string>,
) {
  const endedAt = closedAt !== null && closedAt >= (openedAt ?? 0) ? closedAt : null;
  return { id: key, ...row, endedAt, live: endedAt === null && journal !== null && liveJournals.has(journal) };
}
export type Session = ReturnType<typeof present>;

interface SessionPage {
  /** Words, each to be found in the title, person, project, agent, IDE, host or id. */
  text: string;
  only?: (typeof SESSION_FILTERS)[number];
  sort: keyof typeof SORTS;
  order: Order;
  cursor?: number | null;
  limit: number;
}

export function listSessions(
  db: Db,
  { text, only, sort, order, cursor, limit }: SessionPage,
  liveJournals: Set<string>,
): { items: Session[]; total: number; nextCursor: number | null } {
  const { title, person, project, agent, ide, host, key, source, closedAt, openedAt } = sessions;
  const filters = {
    live: and(among(sessions.journal, [...liveJournals]), sql`coalesce(${closedAt} < ${openedAt}, 1)`),
    weak: eq(sessions.coverage, 'weak'),
    prevented: gt(sessions.prevented, 0),
    observed: gt(sessions.observed, 0),
  };
  const holds = (word: string): SQL | undefined =>
    or(...[title, person, project, agent, ide, host, key, source].map((column) => resembles(column, `*${word}*`)));
  const where = and(isListed, only && filters[only], ...(text.match(/\S+/g) ?? []).map(holds));
  const offset = cursor ?? 0;
  const rows = db
    .select()
    .from(sessions)
    .where(where)
    .orderBy(sql`${(order === 'asc' ? asc : desc)(SORTS[sort])} nulls last`, desc(sessions.id))
    .limit(limit)
    .offset(offset)
    .all();
  const total = db.select({ total: count() }).from(sessions).where(where).get()?.total ?? 0;
  return {
    items: rows.map((row) => present(row, liveJournals)),
    total,
    nextCursor: offset + limit < total ? offset + limit : null,
  };
}

export function findSession(db: Db, key: string, liveJournals: Set<string>): Session | undefined {
  const row = db.select().from(sessions).where(eq(sessions.key, key)).get();
  return row && present(row, liveJournals);
}

/** The row id that the timeline's queries take. */
export function sessionNumber(db: Db, key: string): number | undefined {
  return db.select({ id: sessions.id }).from(sessions).where(eq(sessions.key, key)).get()?.id;
}

/** Whether there is any session, and any of sample data. */
export function holdings(db: Db): { empty: boolean; sample: boolean } {
  const any = (where: SQL): boolean =>
    db.select({ id: sessions.id }).from(sessions).where(where).limit(1).get() !== undefined;
  return { empty: !any(isListed), sample: any(eq(sessions.source, 'sample')) };
}

interface TimelineCursor {
  position: number;
  order: Order;
}

interface TimelinePage {
  cursor?: TimelineCursor | null;
  /** Without a cursor: the id of the event to have in the middle. */
  around?: string;
  /** Without either: which end to read. */
  from: 'start' | 'end';
  limit: number;
}

/** Whole events, oldest first, with a cursor for each side that has more. */
export function timeline(
  db: Db,
  session: number,
  { cursor, around, from, limit }: TimelinePage,
): { items: LoadedEvent[]; previousCursor: TimelineCursor | null; nextCursor: TimelineCursor | null } {
  const plan = planQuery(db, '', { session });
  const read = (position: number | undefined, order: Order, most: number): number[] =>
    positionsOf(scan(db, beyond(plan, position, order), order, most));
  const middle = cursor || !around ? undefined : positionOf(db, around);
  const half = Math.ceil(limit / 2);
  const positions =
    middle === undefined
      ? read(cursor?.position, cursor?.order ?? (from === 'start' ? 'asc' : 'desc'), limit)
      : [...read(middle, 'desc', half), ...read(middle - 1, 'asc', half)];
  positions.sort((a, b) => a - b);
  const onward = (position: number | undefined, order: Order): TimelineCursor | null =>
    position !== undefined && read(position, order, 1).length > 0 ? { position, order } : null;
  return {
    items: loadEvents(db, positions),
    previousCursor: onward(positions[0], 'desc'),
    nextCursor: onward(positions.at(-1), 'asc'),
  };
}

/** The first matches in a session, each with its `index` among the session's `total` events. */
function locate(db: Db, session: number, query: string, limit: number) {
  const found = scan(db, planQuery(db, query, { session }), 'asc', limit);
  const between = db
    .select({ total: count() })
    .from(events)
    .where(
      sql`${events.session} = ${session} and ${events.id} >= ${sql.placeholder('from')} and ${events.id} < ${sql.placeholder('to')}`,
    )
    .prepare();
  let index = 0;
  let from = 0;
  const items = loadRows(db, positionsOf(found)).map(({ id, position, time, summary, decision, outcome, rule }) => {
    index += between.get({ from, to: position })?.total ?? 0;
    from = position;
    return { id, position, index, time, summary, decision, outcome, rule };
  });
  const total = db.select({ total: sessions.events }).from(sessions).where(eq(sessions.id, session)).get()?.total ?? 0;
  return { items, total, capped: found.next !== undefined };
}

/** The actions that did not simply pass, for the strip beside the timeline. */
export const marks = (db: Db, session: number) => locate(db, session, 'outcome:prevented,observed,pending', MAX_MARKS);

export const findInSession = (db: Db, session: number, query: string) => locate(db, session, query, MAX_FOUND);
