// Lists of events for a query, and one event in its context.
import { desc, eq, sql } from 'drizzle-orm';
import type { Db } from '../database';
import { events, sessions, shapes } from '../schema/events';
import { resembles } from '../search/conditions';
import { isKeyOf, type SearchKey } from '../search/keys';
import { END, type Plan, planQuery } from '../search/plan';
import { beyond, type Order, positionsOf, scan } from '../search/scan';
import { type EventRow, type LoadedEvent, loadEvents, loadRows } from './load';

const BATCH = 500;
const AROUND = 8;
const MAX_VALUES = 20;

interface Page {
  query: string;
  cursor?: number | null;
  order: Order;
  limit: number;
}

/** A page may be short, or empty, while there is a `nextCursor`: a search that matches seldom is done in steps. */
export function listEvents(
  db: Db,
  { query, cursor, order, limit }: Page,
): { items: EventRow[]; nextCursor: number | null } {
  const found = scan(db, beyond(planQuery(db, query), cursor, order), order, limit);
  return { items: loadRows(db, positionsOf(found)), nextCursor: found.next ?? null };
}

/** The positions of up to `limit` matches, in batches, of which some may be empty. No query stays open between two. */
export function* matchingPositions(db: Db, plan: Plan, order: Order, limit: number = Infinity): Generator<number[]> {
  for (let left = limit, cursor: number | undefined; left > 0; ) {
    const found = scan(db, beyond(plan, cursor, order), order, Math.min(left, BATCH));
    yield positionsOf(found);
    if (found.next === undefined) return;
    cursor = found.next;
    left -= found.hits.length;
  }
}

/** The newest matches, oldest first. */
export function newestPositions(db: Db, plan: Plan, limit: number): number[][] {
  return [...matchingPositions(db, plan, 'desc', limit)].map((batch) => batch.reverse()).reverse();
}

/** Those of the positions that match, newest first. */
export function whichMatch(db: Db, query: string, positions: number[]): number[] {
  const plan = planQuery(db, query);
  const only = plan.only?.filter((position) => positions.includes(position)) ?? positions;
  const from = Math.max(plan.from, Math.min(END, ...only));
  const to = Math.min(plan.to, Math.max(0, ...only) + 1);
  return positionsOf(scan(db, { ...plan, only, from, to }, 'desc', only.length));
}

/** The prompt that led to an event, and its neighbours in its session. */
export function contextOf(
  db: Db,
  position: number,
): { prompt: LoadedEvent | null; before: EventRow[]; after: EventRow[] } {
  const session = db.select({ id: events.session }).from(events).where(eq(events.id, position)).get()?.id ?? 0;
  const near = (query: string, order: Order, limit: number): number[] =>
    positionsOf(scan(db, beyond(planQuery(db, query, { session }), position, order), order, limit));
  return {
    prompt: loadEvents(db, near('type:prompt', 'desc', 1))[0] ?? null,
    before: loadRows(db, near('', 'desc', AROUND).reverse()),
    after: loadRows(db, near('', 'asc', AROUND)),
  };
}

/** The values of a key that occur and hold the typed text, for completion. */
export function valuesOf(db: Db, key: SearchKey, typed: string): string[] {
  if (!isKeyOf(key, 'shape') && !isKeyOf(key, 'session')) return [];
  const column = isKeyOf(key, 'shape') ? shapes[key] : sessions[key === 'session' ? 'key' : key];
  const rows = db
    .select({ value: column })
    .from(column.table)
    .where(resembles(column, `*${typed}*`))
    .groupBy(column)
    .orderBy(desc(sql`count(*)`), desc(sql`max(id)`))
    .limit(MAX_VALUES)
    .values();
  return rows.flat() as string[];
}
