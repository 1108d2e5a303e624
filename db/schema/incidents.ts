import { index, integer, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import { events } from './events';

export const INCIDENT_STATES = ['open', 'acknowledged', 'resolved', 'false-alarm'] as const;
export type IncidentState = (typeof INCIDENT_STATES)[number];

/** What became of an action that belongs to an incident. */
export const FATES = ['prevented', 'observed', 'approved'] as const;
export type Fate = (typeof FATES)[number];

const counter = () => integer().notNull().default(0);

export const incidents = sqliteTable(
  'incidents',
  {
    /** Never used twice, since links and reports name it. */
    id: integer().primaryKey({ autoIncrement: true }),
    rule: text().notNull(),
    /** Empty if the verdict names none; so too the project. */
    target: text().notNull(),
    project: text().notNull(),
    sample: integer({ mode: 'boolean' }).notNull(),
    state: text({ enum: INCIDENT_STATES }).notNull(),
    prevented: counter(),
    observed: counter(),
    approved: counter(),
    /** The positions of its earliest and latest events. */
    first: integer().notNull(),
    last: integer().notNull(),
  },
  (table) => [
    uniqueIndex('incidents_group').on(table.rule, table.target, table.project, table.sample),
    index('incidents_state').on(table.state, table.last),
  ],
);

const incident = () =>
  integer()
    .notNull()
    .references(() => incidents.id, { onDelete: 'cascade' });

export const occurrences = sqliteTable(
  'occurrences',
  {
    event: integer()
      .primaryKey()
      .references(() => events.id, { onDelete: 'cascade' }),
    incident: incident(),
    fate: text({ enum: FATES }).notNull(),
    /** How often the event's action happened. The sandbox folds repeats into one event. */
    times: integer().notNull(),
  },
  (table) => [index('occurrences_incident').on(table.incident)],
);

/** An incident's history and notes. */
export const incidentLog = sqliteTable(
  'incident_log',
  {
    /** Never used twice: the webhook resumes from it. */
    id: integer().primaryKey({ autoIncrement: true }),
    incident: incident(),
    time: integer().notNull(),
    kind: text({ enum: ['opened', 'reopened', 'state', 'note', 'allowed'] }).notNull(),
    /** Null where an event did it. */
    author: text(),
    state: text({ enum: INCIDENT_STATES }),
    text: text(),
  },
  (table) => [index('incident_log_incident').on(table.incident)],
);
