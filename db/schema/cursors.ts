import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** How far each export has come. */
export const cursors = sqliteTable('cursors', {
  name: text({ enum: ['otlp', 'webhook'] }).primaryKey(),
  position: integer().notNull(),
});
