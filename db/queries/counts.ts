// Counting a query's events. Whole hours come from the tallies; what they cannot count is counted up to a bound.
import { sql } from 'drizzle-orm';
import type { Outcome } from '../../proxy/audit/schema';
import type { Db } from '../database';
import { DAY, HOUR, POSITIONS_PER_MS } from '../event';
import { shapes } from '../schema/events';
import { among } from '../search/conditions';
import { isKeyOf, type KeyOf } from '../search/keys';
import { END, isTallied, type Plan } from '../search/plan';
import { type Hit, POSITIONS_PER_HOUR, scan, talliesOf } from '../search/scan';

const MAX_COUNTED = 10_000;
const MAX_BUCKETS = 100;
const MAX_FACET_VALUES = 20;
const STEPS = [
  ...[1, 2, 5, 10, 30].flatMap((count) => [count * 1000, count * 60_000]),
  ...[1, 2, 3, 6, 12, 24, 48, 168].map((count) => count * HOUR),
].sort((a, b) => a - b);

const timeOf = (position: number): number => Math.floor(position / POSITIONS_PER_MS);

interface Parts {
  /** The whole hours, for the tallies. */
  hours?: Plan;
  /** The other matches, one by one. */
  hits: Hit[];
  /** Where counting stopped, if it did: older matches may be missing. */
  stoppedAt?: number;
}

function oneByOne(db: Db, ...plans: Plan[]): Parts {
  const found = plans.map((plan) => scan(db, plan, 'desc', MAX_COUNTED));
  return { hits: found.flatMap(({ hits }) => hits), stoppedAt: found.find(({ next }) => next !== undefined)?.next };
}

function partsOf(db: Db, plan: Plan): Parts {
  const from = Math.ceil(plan.from / POSITIONS_PER_HOUR) * POSITIONS_PER_HOUR;
  const to = plan.to === END ? END : plan.to - (plan.to % POSITIONS_PER_HOUR);
  if (!isTallied(plan) || from >= to) return oneByOne(db, plan);
  return { ...oneByOne(db, { ...plan, from: to }, { ...plan, to: from }), hours: { ...plan, from, to } };
}

function add<Key>(counts: Map<Key, number>, key: Key, count: number): void {
  counts.set(key, (counts.get(key) ?? 0) + count);
}

/** A session's values for the keys that are counted, and how many of its events match. */
type SessionCount = Record<'project' | 'agent' | 'person' | 'ide' | 'source' | 'coverage', string | null> & {
  count: number;
};
type FacetKey = KeyOf<'shape'> | Exclude<keyof SessionCount, 'count'>;

/** The matches of a plan by shape and by session. */
export class Counts {
  private readonly parts: Parts;
  readonly shapes: (typeof shapes.$inferSelect & { count: number })[];

  constructor(
    private readonly db: Db,
    plan: Plan,
  ) {
    this.parts = partsOf(db, plan);
    const counts = this.by('shape');
    this.shapes = db
      .select()
      .from(shapes)
      .all()
      .flatMap((shape) => (counts.get(shape.id) ? { ...shape, count: counts.get(shape.id) as number } : []));
  }

  /** The counts are lower bounds: counting stopped before the oldest matches. */
  get capped(): boolean {
    return this.parts.stoppedAt !== undefined;
  }

  total(which: (shape: typeof shapes.$inferSelect) => boolean = () => true): number {
    return this.shapes.filter(which).reduce((sum, { count }) => sum + count, 0);
  }

  sessions(): SessionCount[] {
    const { hours } = this.parts;
    // A session knows how many events it has in all.
    const isWhole = hours && !hours.shapes && hours.from === 0 && hours.to === END;
    const counts = isWhole ? undefined : this.by('session');
    const ids = counts ? [...counts.keys()] : hours?.sessions;
    // Thousands of rows: Drizzle's mapping would take longer than the query.
    const rows = this.db.values<[number, number, ...(string | null)[]]>(
      sql`select id, events, project, agent, person, ide, source, coverage from sessions
          where events > 0 and ${ids ? among(sql`id`, ids) : sql`1`}`,
    );
    return rows.map(
      ([id, all, project, agent, person, ide, source, coverage]) =>
        ({ project, agent, person, ide, source, coverage, count: counts?.get(id) ?? all }) as SessionCount,
    );
  }

  private by(column: 'shape' | 'session'): Map<number, number> {
    const { hours, hits } = this.parts;
    const name = sql.raw(`t.${column}`);
    const counts = new Map(
      hours &&
        this.db.values<[number, number]>(
          sql`select ${name}, sum(t.count) n from ${talliesOf(hours, column)} group by ${name} having n`,
        ),
    );
    for (const [, session, shape] of hits) add(counts, column === 'shape' ? shape : session, 1);
    return counts;
  }
}

/** The commonest values of a key. */
export function top<Key extends string>(
  rows: (Record<Key, string | null> & { count: number })[],
  key: Key,
): { value: string; count: number }[] {
  const counts = new Map<string, number>();
  for (const row of rows) if (row[key] !== null) add(counts, row[key] as string, row.count);
  return [...counts]
    .map(([value, count]) => ({ value, count }))
    .sort((a, b) => b.count - a.count || a.value.localeCompare(b.value))
    .slice(0, MAX_FACET_VALUES);
}

const FACETS: FacetKey[] = [
  'outcome',
  'decision',
  'type',
  'kind',
  'rule',
  'layer',
  'gate',
  'advisor',
  'project',
  'agent',
  'person',
  'ide',
  'source',
];

export function facets(db: Db, plan: Plan) {
  const counts = new Counts(db, plan);
  const bySession = counts.sessions();
  return {
    total: counts.total(),
    capped: counts.capped,
    facets: FACETS.map((key) => ({
      key,
      values: isKeyOf(key, 'shape') ? top(counts.shapes, key) : top(bySession, key),
    })),
  };
}

/** `other` counts the events that are not actions. */
type Bucket = { time: number } & Record<Outcome | 'other', number>;

export interface Histogram {
  /** Milliseconds in a bucket. */
  step: number;
  buckets: Bucket[];
  total: number;
  /** Counting stopped before the oldest matches, so the total is a lower bound. */
  capped: boolean;
}

const stepFor = (span: number): number =>
  STEPS.find((step) => span / step < MAX_BUCKETS) ?? Math.ceil(span / MAX_BUCKETS / DAY) * DAY;

/** The times to draw: those asked for, or else from the first match to the last. */
function spanOf(db: Db, plan: Plan, parts: Parts, now: number): [from: number, to: number] | undefined {
  const edge = (order: 'asc' | 'desc'): number | undefined =>
    parts.hours ? scan(db, plan, order, 1).hits[0]?.[0] : parts.hits.at(order === 'asc' ? -1 : 0)?.[0];
  const first = (parts.hours ? undefined : parts.stoppedAt) ?? (plan.from || edge('asc'));
  if (first === undefined) return undefined;
  const last = plan.to === END ? Math.max(timeOf(edge('desc') ?? first), plan.from ? now : 0) : timeOf(plan.to - 1);
  return [timeOf(first), Math.max(last, timeOf(first))];
}

/** `offset` is the viewer's distance from UTC in minutes, so that a day's bucket starts at their midnight. */
export function histogram(db: Db, plan: Plan, offset: number = 0, now: number = Date.now()): Histogram {
  let parts = partsOf(db, plan);
  const span = spanOf(db, plan, parts, now);
  if (!span) return { step: HOUR, buckets: [], total: 0, capped: false };
  let step = stepFor(span[1] - span[0]);
  if (parts.hours && step < HOUR) {
    // Too many to count finely are drawn by the hour.
    const fine = oneByOne(db, plan);
    if (fine.stoppedAt === undefined) parts = fine;
    else step = HOUR;
  }
  const shift = Math.round(offset / 60) * HOUR;
  const start = Math.floor((span[0] + shift) / step) * step - shift;
  const buckets = Array.from(
    { length: Math.floor((span[1] - start) / step) + 1 },
    (_, index): Bucket => ({ time: start + index * step, allowed: 0, pending: 0, prevented: 0, observed: 0, other: 0 }),
  );
  let total = 0;
  const count = (time: number, outcome: Outcome | null | undefined, by: number): void => {
    const bucket = buckets[Math.floor((time - start) / step)];
    if (bucket) bucket[outcome ?? 'other'] += by;
    total += by;
  };

  const outcomes = new Map(
    db.select({ id: shapes.id, outcome: shapes.outcome }).from(shapes).values() as [number, Outcome | null][],
  );
  for (const [position, , shape] of parts.hits) count(timeOf(position), outcomes.get(shape), 1);
  if (parts.hours) {
    const rows = db.values<[number, Outcome | null, number]>(
      sql`select t.hour, t.outcome, sum(t.count) from ${talliesOf(parts.hours, 'hour')} group by t.hour, t.outcome`,
    );
    for (const [hour, outcome, by] of rows) count(hour * HOUR, outcome, by);
  }
  return { step, buckets, total, capped: parts.stoppedAt !== undefined };
}
