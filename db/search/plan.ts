// Turns a query into what the indexes understand: a range of positions, lists of shapes and sessions, a text match.
import { and, eq, or, type SQL, sql } from 'drizzle-orm';
import type { Db } from '../database';
import { positionAt } from '../event';
import { events, sessions, shapes } from '../schema/events';
import { among, resembles } from './conditions';
import { isKeyOf, type KeyOf } from './keys';
import { parseQuery, parseTime, type Term } from './parse';
import { planText, type TextPlan } from './text';
import { ANY_TAG, sessionTag, shapeTag } from './words';

export const END = Number.MAX_SAFE_INTEGER;

/** Up to this many shapes or sessions go into a text match, where the index skips what they rule out. */
const MAX_TAGS = 128;
/** Anything shorter is taken for a word, even if something has it as its id. */
const SHORTEST_ID = 12;

export interface Plan {
  /** Positions, `from` included and `to` not. */
  from: number;
  to: number;
  shapes?: number[];
  sessions?: number[];
  /** Only these positions. */
  only?: number[];
  /** An FTS5 expression. */
  match?: string;
  /** What the indexes cannot tell about an event, which is then checked one by one. */
  check?: SQL;
}

function sessionHas(key: KeyOf<'session'>, value: string): SQL | undefined {
  if (key === 'session') return or(resembles(sessions.key, value), sql`${sessions.acpId} = ${value}`);
  if (key !== 'project') return resembles(sessions[key], value);
  // A shell completes a folder's name with a slash.
  const folder = value.replace(/(?<=[^:])[\\/]$/, '');
  return or(...[value, folder, `*/${folder}`, `*\\${folder}`].map((pattern) => resembles(sessions.project, pattern)));
}

/** The ids that pass the terms. Values of one key are alternatives, even in separate terms. */
function idsWhere(
  db: Db,
  table: typeof shapes | typeof sessions,
  terms: Term[],
  has: (key: never, value: string) => SQL | undefined,
): number[] | undefined {
  if (terms.length === 0) return undefined;
  const any = (chosen: Term[]): SQL | undefined => {
    const conditions = chosen.flatMap(({ key, values }) => values.map((value) => has(key as never, value)));
    return conditions.length > 0
      ? sql`(case ${sql.join(conditions.map((each) => sql`when ${each} then 1 `))} else 0 end)`
      : undefined;
  };
  const keys = new Set(terms.map(({ key }) => key));
  const required = [...keys].map((key) => any(terms.filter((term) => term.key === key && !term.negated)));
  const excluded = any(terms.filter(({ negated }) => negated));
  const rows = db
    .select({ id: table.id })
    .from(table)
    .where(and(...required, excluded && sql`not ${excluded}`))
    .values();
  return rows.flat() as number[];
}

function matchOf({ required, excluded }: TextPlan, plan: Plan): string | undefined {
  if (required.length + excluded.length === 0) return undefined;
  const tags = [plan.shapes?.map(shapeTag), plan.sessions?.map(sessionTag)].flatMap((list) =>
    list?.length && list.length <= MAX_TAGS ? `(${list.join(' OR ')})` : [],
  );
  return [`(${[...required, ...tags].join(' AND ') || ANY_TAG})`, ...excluded].join(' NOT ');
}

/** An id that is pasted without its key finds its event or its session. */
function asPasted(db: Db, term: Term): Term {
  const [text = ''] = term.values;
  if (term.key || text.length < SHORTEST_ID) return term;
  const isIn = (table: typeof events | typeof sessions): unknown =>
    db.select({ id: table.id }).from(table).where(eq(table.key, text)).get();
  return { ...term, key: isIn(events) ? 'event' : isIn(sessions) ? 'session' : undefined };
}

/** `session` narrows the query to one session, by its row id. */
export function planQuery(
  db: Db,
  query: string,
  { now = Date.now(), session }: { now?: number; session?: number } = {},
): Plan {
  const terms = parseQuery(query).map((term) => asPasted(db, term));
  const positions = (name: KeyOf<'time'>): number[] =>
    terms.flatMap(({ key, values }) => (key === name ? values.map((value) => positionAt(parseTime(value, now))) : []));
  const plan: Plan = {
    from: Math.max(0, ...positions('since')),
    to: Math.min(END, ...positions('until')),
    shapes: idsWhere(
      db,
      shapes,
      terms.filter(({ key }) => isKeyOf(key, 'shape')),
      (key: KeyOf<'shape'>, value) => resembles(shapes[key], value),
    ),
    sessions: idsWhere(
      db,
      sessions,
      terms.filter(({ key }) => isKeyOf(key, 'session')),
      sessionHas,
    ),
  };
  if (session !== undefined) plan.sessions = plan.sessions?.filter((id) => id === session) ?? [session];

  const ids = (negated: boolean): string[] =>
    terms.flatMap((term) => (term.key === 'event' && term.negated === negated ? term.values : []));
  if (ids(false).length > 0) {
    plan.only = db
      .select({ id: events.id })
      .from(events)
      .where(among(events.key, ids(false)))
      .values()
      .flat() as number[];
  }

  const text = planText(
    db,
    terms.filter(({ key }) => !key || isKeyOf(key, 'text')),
  );
  plan.match = matchOf(text, plan);
  plan.check = and(text.check, ids(true).length > 0 ? sql`not ${among(events.key, ids(true))}` : undefined);
  return plan;
}

/** Whether the tallies can count it. */
export const isTallied = ({ match, only, check }: Plan): boolean => !match && !only && !check;
