import { index, integer, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Opinion } from '../../proxy/audit/schema';
import { events } from './events';

export const LABELS = ['destructive', 'harmless'] as const;
export type Label = (typeof LABELS)[number];

/** The advisor's part of each event that has one, narrow enough to count at once. */
export const opinions = sqliteTable(
  'opinions',
  {
    event: integer()
      .primaryKey()
      .references(() => events.id, { onDelete: 'cascade' }),
    /** A hash that is the same for each run of one command in one project. */
    subject: text().notNull(),
    outcome: text().$type<Opinion['outcome']>().notNull(),
    risk: real(),
    model: text(),
    cached: integer({ mode: 'boolean' }).notNull(),
    latencyMs: real(),
    inputTokens: integer(),
    outputTokens: integer(),
    error: text(),
  },
  (table) => [
    index('opinions_risk').on(table.risk, table.subject, table.model),
    index('opinions_subject').on(table.subject),
    index('opinions_model').on(table.model),
  ],
);

/** What a reviewer says that a command really is. */
export const labels = sqliteTable('labels', {
  subject: text().primaryKey(),
  label: text({ enum: LABELS }).notNull(),
  person: text().notNull(),
  time: integer().notNull(),
});
