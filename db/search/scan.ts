// Finds a plan's events in time order, with bounded work.
import { and, type SQL, sql } from 'drizzle-orm';
import { type Db, iterate } from '../database';
import { HOUR, hourOf, POSITIONS_PER_MS } from '../event';
import { among } from './conditions';
import { isTallied, type Plan } from './plan';

export const POSITIONS_PER_HOUR = HOUR * POSITIONS_PER_MS;

/** How many events one call looks at, where the indexes cannot pick the matches alone. */
const MAX_CANDIDATES = 15_000;
/** Fewer where each may have to be read whole. */
const MAX_CHECKED = 5000;
/** How many it looks at before it asks the tallies where the matches are. */
const FIRST_LOOK = 500;
/** Up to this many sessions, their own tallies are quicker to read than all in order. */
const FEW_SESSIONS = 200;

export type Order = 'asc' | 'desc';
export type Hit = [position: number, session: number, shape: number];

export interface Found {
  hits: Hit[];
  /** The last position looked at, if there may be more beyond it. `hits` can be short even so. */
  next?: number;
}

/** The rest of a plan, beyond a position. */
export function beyond(plan: Plan, position: number | null | undefined, order: Order): Plan {
  if (position === null || position === undefined) return plan;
  return order === 'desc'
    ? { ...plan, to: Math.min(plan.to, position) }
    : { ...plan, from: Math.max(plan.from, position + 1) };
}

/** JavaScript numbers are bound as reals, which the text index does not take for a range. */
const within = (column: SQL, { from, to }: Plan): SQL =>
  sql`${column} >= ${BigInt(from)} and ${column} < ${BigInt(to)}`;

/** The plus signs keep SQLite from choosing an index for these. */
function filtered(table: string, { shapes, sessions }: Pick<Plan, 'shapes' | 'sessions'>): SQL {
  const column = (name: string): SQL => sql.raw(`+${table}.${name}`);
  return and(shapes && among(column('shape'), shapes), sessions && among(column('session'), sessions)) ?? sql`1`;
}

/** The `from` and `where` of the tallies `t` that match a plan, in the hours that it touches, best read `by` one column. */
export function talliesOf(plan: Plan, by: 'hour' | 'shape' | 'session', join: SQL = sql``): SQL {
  const { shapes, sessions } = plan;
  const from = (index: typeof by): SQL =>
    sql`tallies t indexed by ${sql.raw(`tallies_${index}`)} ${join} where t.hour between ${hourOf(plan.from)} and ${hourOf(plan.to - 1)}`;
  if (sessions && (by === 'session' || sessions.length <= FEW_SESSIONS)) {
    return sql`${from('session')} and ${among(sql`t.session`, sessions)} and ${filtered('t', { shapes })}`;
  }
  if (shapes && by === 'shape')
    return sql`${from(by)} and ${among(sql`t.shape`, shapes)} and ${filtered('t', { sessions })}`;
  return sql`${from(by)} and ${filtered('t', plan)}`;
}

function candidatesOf(plan: Plan): SQL {
  const { match, only, sessions } = plan;
  if (match) {
    return sql`words cross join events on events.id = words.rowid
      where words match ${match} and ${within(sql`words.rowid`, plan)} and ${only ? among(sql`+words.rowid`, only) : sql`1`}
      order by words.rowid`;
  }
  if (only) return sql`events where ${among(sql`id`, only)} and ${within(sql`+id`, plan)} order by id`;
  const source =
    sessions?.length === 1 ? sql`indexed by events_session where session = ${sessions[0]} and` : sql`where`;
  return sql`events ${source} ${within(sql`id`, plan)} order by id`;
}

function walk(db: Db, plan: Plan, order: Order, limit: number, budget: number): Found {
  const hits: Hit[] = [];
  let looked = 0;
  const query = sql`select events.id, events.session, events.shape, ${and(filtered('events', plan), plan.check)}
    from ${candidatesOf(plan)} ${sql.raw(order)}`;
  for (const [position, session, shape, passes] of iterate<[...Hit, number]>(db, query)) {
    if (passes && hits.length === limit) return { hits, next: hits.at(-1)?.[0] };
    if (passes) hits.push([position, session, shape]);
    if (++looked > budget) return { hits, next: position };
  }
  return { hits };
}

/** Reads only the hours, sessions and shapes that the tallies name, however thinly the matches are spread. */
function seek(db: Db, plan: Plan, order: Order, limit: number): Found {
  const direction = sql.raw(order);
  const partHour = hourOf(order === 'desc' ? plan.to - 1 : plan.from);
  const enough = { ...plan };
  let counted = 0;
  const hours = sql`select t.hour, sum(t.count) from ${talliesOf(plan, 'hour')} group by t.hour order by t.hour ${direction}`;
  for (const [hour, count] of iterate<[number, number]>(db, hours)) {
    if (hour !== partHour) counted += count;
    if (counted <= limit) continue;
    if (order === 'desc') enough.from = Math.max(plan.from, hour * POSITIONS_PER_HOUR);
    else enough.to = Math.min(plan.to, (hour + 1) * POSITIONS_PER_HOUR);
    break;
  }
  const join = sql`cross join events e indexed by events_session_shape on e.session = t.session and e.shape = t.shape
    and e.id >= max(t.hour * ${BigInt(POSITIONS_PER_HOUR)}, ${BigInt(plan.from)})
    and e.id < min((t.hour + 1) * ${BigInt(POSITIONS_PER_HOUR)}, ${BigInt(plan.to)})`;
  const hits = db.values<Hit>(
    sql`select e.id, e.session, e.shape from ${talliesOf(enough, 'hour', join)} order by e.id ${direction} limit ${limit + 1}`,
  );
  return hits.length > limit ? { hits: hits.slice(0, limit), next: hits[limit - 1]?.[0] } : { hits };
}

export function scan(db: Db, plan: Plan, order: Order, limit: number): Found {
  if (plan.from >= plan.to || [plan.shapes, plan.sessions, plan.only].some((list) => list?.length === 0))
    return { hits: [] };
  const isSparse = isTallied(plan) && (plan.shapes || (plan.sessions?.length ?? 0) > 1);
  if (!isSparse)
    return walk(db, plan, order, limit, plan.check && !plan.only ? MAX_CHECKED : Math.max(limit, MAX_CANDIDATES));
  const first = walk(db, plan, order, limit, FIRST_LOOK);
  if (first.next === undefined || first.hits.length === limit) return first;
  const rest = seek(db, beyond(plan, first.next, order), order, limit - first.hits.length);
  return { hits: [...first.hits, ...rest.hits], next: rest.next };
}

export const positionsOf = ({ hits }: Found): number[] => hits.map(([position]) => position);
