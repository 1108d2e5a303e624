// Records are the truth. Sessions, events, shapes and tallies are what makes them quick to find and count.
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import type { SessionInfo } from '../../proxy/audit/schema';
import type { AuditEvent } from '../event';

type Known<Key extends keyof AuditEvent> = NonNullable<AuditEvent[Key]>;

export const journals = sqliteTable('journals', {
  id: integer().primaryKey(),
  key: text().notNull().unique(),
  /** The person whose token first sent it, or null for this machine. */
  owner: text(),
});

export const records = sqliteTable(
  'records',
  {
    /** The order of arrival, never used twice: live tail and export resume from it. */
    id: integer().primaryKey({ autoIncrement: true }),
    journal: integer().notNull(),
    seq: integer().notNull(),
    session: integer().notNull(),
    /** Null for a session update, which is no event. */
    event: integer(),
    json: text().notNull(),
  },
  (table) => [uniqueIndex('records_once').on(table.journal, table.seq), index('records_event').on(table.event)],
);

const counter = () => integer().notNull().default(0);

export const sessions = sqliteTable('sessions', {
  id: integer().primaryKey(),
  /** The id in records and links. */
  key: text().notNull().unique(),
  owner: text(),
  /** The journal of the proxy that last started it. */
  journal: text(),
  source: text().$type<NonNullable<SessionInfo['source']> | 'server'>(),
  acpId: text(),
  title: text(),
  person: text(),
  host: text(),
  project: text(),
  agent: text(),
  ide: text(),
  model: text(),
  /** `weak` where the agent can act without meeting a gate. */
  coverage: text({ enum: ['strong', 'weak'] }),
  startedAt: integer().notNull(),
  lastAt: integer().notNull(),
  /** The latest start: a session that is loaded again is open again. */
  openedAt: integer(),
  /** The latest end. */
  closedAt: integer(),
  events: counter(),
  allowed: counter(),
  pending: counter(),
  prevented: counter(),
  observed: counter(),
  info: text({ mode: 'json' }).$type<SessionInfo>().notNull(),
  /** When each key of `info` was set, so that a late record does not undo a newer one. */
  infoTimes: text({ mode: 'json' }).$type<Record<string, number>>().notNull(),
});

/** Each combination of these that has occurred. There are few, so a filter on them is a short list of ids. */
export const shapes = sqliteTable('shapes', {
  id: integer().primaryKey(),
  /** The other columns as one string. */
  key: text().notNull().unique(),
  type: text().$type<AuditEvent['type']>().notNull(),
  kind: text().$type<Known<'kind'>>(),
  gate: text().$type<Known<'gate'>>(),
  decision: text().$type<Known<'decision'>>(),
  rule: text(),
  layer: text().$type<Known<'layer'>>(),
  outcome: text().$type<Known<'outcome'>>(),
  answer: text().$type<Known<'answer'>>(),
  advisor: text().$type<Known<'advisor'>>(),
  code: text(),
  level: text().$type<Known<'level'>>(),
});

export const events = sqliteTable(
  'events',
  {
    /** The event's `position`. It rises with time, so every index, the text index too, is in time order. */
    id: integer().primaryKey(),
    /** The id in records and links. */
    key: text().notNull(),
    session: integer().notNull(),
    shape: integer().notNull(),
    time: integer().notNull(),
    summary: text().notNull(),
  },
  (table) => [
    uniqueIndex('events_key').on(table.key, table.session),
    index('events_session').on(table.session),
    index('events_session_shape').on(table.session, table.shape),
  ],
);

/** How many events of each shape a session had in each hour since 1970. */
export const tallies = sqliteTable(
  'tallies',
  {
    hour: integer().notNull(),
    shape: integer().notNull(),
    session: integer().notNull(),
    /** The shape's, so that a histogram reads one index in order. */
    outcome: text().$type<Known<'outcome'>>(),
    count: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.hour, table.shape, table.session] }),
    index('tallies_session').on(table.session, table.hour, table.shape, table.count),
    index('tallies_hour').on(table.hour, table.outcome, table.shape, table.session, table.count),
    index('tallies_shape').on(table.shape, table.hour, table.session, table.count),
  ],
);
