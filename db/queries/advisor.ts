// The advisor's recorded opinions: how the scores are spread, which commands have them, and how the service is doing.
import { hash } from 'node:crypto';
import { and, count, desc, eq, gt, gte, isNotNull, lte, max, notExists, type SQL, sql } from 'drizzle-orm';
import { type Db, perDatabase } from '../database';
import { positionAt } from '../event';
import { type Label, labels, opinions } from '../schema/advisor';
import { events, sessions } from '../schema/events';
import { among } from '../search/conditions';
import { loadEvents } from './load';
import type { EventChange } from './store';

/** In percent. It divides the threshold's step, so that no bin lies on both sides of a threshold. */
const BIN_WIDTH = 5;
const MAX_COMMAND_LENGTH = 4000;
/** How many of the latest opinions tell how the service is doing now. */
const RECENT = 1000;

const saveOpinion = perDatabase((db) =>
  db.$client.prepare(
    `insert or replace into opinions (event, subject, outcome, risk, model, cached, latencyMs, inputTokens, outputTokens, error)
     values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  ),
);

/** Runs inside the store's transaction, with each action that it made or changed. */
export function trackOpinions(db: Db, actions: EventChange[]): void {
  for (const { event, session } of actions) {
    if (!event.opinion || event.action?.kind !== 'command') continue;
    const { outcome, risk, model, cached, latencyMs, inputTokens, outputTokens, error } = event.opinion;
    const subject = hash('sha256', `${session.project}\0${event.action.command}`, 'base64url');
    const facts = [outcome, risk, model, cached ? 1 : 0, latencyMs, inputTokens, outputTokens, error];
    saveOpinion(db).run(event.position, subject.slice(0, 16), facts);
  }
}

const scoredBy = (model: string | undefined): SQL | undefined =>
  // The plus keeps SQLite on the index of risks.
  model === undefined ? undefined : sql`+${opinions.model} = ${model}`;

/** The same comparison as the proxy's: above `from` percent, and not above `to`. */
const between = (from: number, to: number): SQL | undefined =>
  and(gt(opinions.risk, from / 100), lte(opinions.risk, to / 100));

export interface Distribution {
  /** Each holds the scores above `from` percent, up to and including `to`. */
  bins: { from: number; to: number; count: number }[];
  /** Scores of exactly 0, which are above no threshold and in no bin. */
  zeros: number;
  models: string[];
}

export function distribution(db: Db, model?: string): Distribution {
  const countOf = (range: SQL | undefined): number =>
    db
      .select({ count: count() })
      .from(opinions)
      .where(and(range, scoredBy(model)))
      .get()?.count ?? 0;
  const bins = Array.from({ length: 100 / BIN_WIDTH }, (_, bin) => {
    const [from, to] = [bin * BIN_WIDTH, (bin + 1) * BIN_WIDTH];
    return { from, to, count: countOf(between(from, to)) };
  });
  const models = db.selectDistinct({ name: opinions.model }).from(opinions).all();
  return { bins, zeros: countOf(eq(opinions.risk, 0)), models: models.flatMap(({ name }) => name || []) };
}

/** The runs of one command that got one score. */
interface Score {
  subject: string;
  risk: number;
  runs: number;
  /** The latest run. */
  position: number;
}

const score = {
  subject: opinions.subject,
  risk: sql<number>`${opinions.risk}`,
  runs: count(),
  position: sql<number>`max(${opinions.event})`,
};

/** Follows the index, so a page costs the same however many scores there are. */
function walk(db: Db, where: SQL | undefined, direction: 'up' | 'down', limit: number, offset: number = 0): Score[] {
  const order = [opinions.risk, opinions.subject];
  return db
    .select(score)
    .from(opinions)
    .where(where)
    .groupBy(...order)
    .orderBy(...(direction === 'up' ? order : order.map(desc)))
    .limit(limit)
    .offset(offset)
    .all();
}

export interface ScoredCommand extends Score {
  event: string;
  time: number;
  command: string;
  project: string | null;
  label?: Label;
  labelledBy?: string;
}

function describe(db: Db, scores: Score[]): ScoredCommand[] {
  const positions = scores.map(({ position }) => position);
  const subjects = scores.map(({ subject }) => subject);
  const loaded = new Map(loadEvents(db, positions).map((event) => [event.position, event]));
  const labelled = db.select().from(labels).where(among(labels.subject, subjects)).all();
  return scores.flatMap((each) => {
    const event = loaded.get(each.position);
    if (event?.action?.kind !== 'command') return [];
    const { label, person: labelledBy } = labelled.find(({ subject }) => subject === each.subject) ?? {};
    const whole = event.action.command;
    const command = whole.length > MAX_COMMAND_LENGTH ? `${whole.slice(0, MAX_COMMAND_LENGTH)}…` : whole;
    return { ...each, event: event.id, time: event.time, project: event.project, command, label, labelledBy };
  });
}

interface Page {
  model?: string;
  limit: number;
  offset?: number;
}

/** The commands that `from` and `to` would treat differently, nearest to `to` first. */
export function changingSides(db: Db, from: number, to: number, { model, limit, offset }: Page): ScoredCommand[] {
  const where = and(between(Math.min(from, to), Math.max(from, to)), scoredBy(model));
  return describe(db, walk(db, where, to < from ? 'up' : 'down', limit, offset));
}

/** Commands without a label, nearest the threshold first: theirs say the most about where it belongs. */
export function unlabelled(db: Db, threshold: number, { model, limit }: Page): ScoredCommand[] {
  const line = threshold / 100;
  const open = and(notExists(db.select().from(labels).where(eq(labels.subject, opinions.subject))), scoredBy(model));
  const nearest = [
    ...walk(db, and(gt(opinions.risk, line), open), 'up', limit),
    ...walk(db, and(lte(opinions.risk, line), open), 'down', limit),
  ].sort((a, b) => Math.abs(a.risk - line) - Math.abs(b.risk - line));
  const once = nearest.filter((each, at) => nearest.findIndex(({ subject }) => subject === each.subject) === at);
  return describe(db, once.slice(0, limit));
}

/** Each labelled command with its latest score, the last labelled first. */
export function labelledScores(db: Db, model?: string): (Score & { label: Label })[] {
  const latest = db
    .select({ event: max(opinions.event) })
    .from(opinions)
    .where(and(eq(opinions.subject, labels.subject), sql`+${opinions.risk} is not null`, scoredBy(model)));
  return db
    .select({ ...score, runs: sql<number>`1`, position: opinions.event, label: labels.label })
    .from(labels)
    .crossJoin(opinions)
    .where(eq(opinions.event, latest))
    .orderBy(desc(labels.time))
    .all();
}

export function labelled(db: Db, { model, limit, offset = 0 }: Page): ScoredCommand[] {
  return describe(db, labelledScores(db, model).slice(offset, offset + limit));
}

/** Null takes the label away. Returns false if no opinion has that subject. */
export function setLabel(db: Db, subject: string, label: Label | null, person: string): boolean {
  if (!db.select().from(opinions).where(eq(opinions.subject, subject)).limit(1).get()) return false;
  if (label === null) {
    db.delete(labels).where(eq(labels.subject, subject)).run();
  } else {
    const set = { label, person, time: Date.now() };
    db.insert(labels)
      .values({ subject, ...set })
      .onConflictDoUpdate({ target: labels.subject, set })
      .run();
  }
  return true;
}

export interface Health {
  opinions: number;
  failed: number;
  declined: number;
  cached: number;
  inputTokens: number;
  outputTokens: number;
  /** Of the latest answers. */
  latencyMs?: { median: number; p95: number };
}

export function health(db: Db, since: number): Health {
  const inPeriod = gte(opinions.event, positionAt(since));
  const total = (value: SQL | SQL.Aliased): SQL<number> => sql`total(${value})`;
  const [totals] = db
    .select({
      opinions: count(),
      failed: total(eq(opinions.outcome, 'failed')),
      declined: total(eq(opinions.outcome, 'declined')),
      cached: total(sql`${opinions.cached}`),
      inputTokens: total(sql`${opinions.inputTokens}`),
      outputTokens: total(sql`${opinions.outputTokens}`),
    })
    .from(opinions)
    .where(inPeriod)
    .all() as [Health];
  const latencies = db
    .select({ ms: sql<number>`${opinions.latencyMs}` })
    .from(opinions)
    .where(and(inPeriod, isNotNull(opinions.latencyMs), sql`+${opinions.risk} is not null`))
    .orderBy(desc(opinions.event))
    .limit(RECENT)
    .all()
    .map(({ ms }) => ms)
    .sort((a, b) => a - b);
  const [median, p95] = [0.5, 0.95].map((share) => latencies[Math.ceil(latencies.length * share) - 1]);
  return median === undefined || p95 === undefined ? totals : { ...totals, latencyMs: { median, p95 } };
}

export interface Outage {
  person: string | null;
  time: number;
  error: string | null;
}

/** Each machine whose last request failed, the latest first. One machine's success says nothing of another's key. */
export function outages(db: Db, since: number): Outage[] {
  const recent = db
    .select({ event: opinions.event, outcome: opinions.outcome, error: opinions.error })
    .from(opinions)
    .where(and(gte(opinions.event, positionAt(since)), eq(opinions.cached, false)))
    .orderBy(desc(opinions.event))
    .limit(RECENT)
    .as('recent');
  // Beside a lone max(), SQLite takes the other columns from the row that has it.
  return db
    .select({ person: sessions.person, time: events.time, error: recent.error })
    .from(recent)
    .innerJoin(events, eq(events.id, recent.event))
    .innerJoin(sessions, eq(sessions.id, events.session))
    .where(sql`${sessions.source} is not 'sample'`)
    .groupBy(sessions.person, sessions.host)
    .having(and(isNotNull(max(recent.event)), eq(recent.outcome, 'failed')))
    .orderBy(desc(events.time))
    .all();
}
