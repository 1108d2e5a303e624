import { integer, sqliteTable } from 'drizzle-orm/sqlite-core';

/** One row, once an admin has set anything. */
export const settings = sqliteTable('settings', {
  id: integer().primaryKey(),
  retentionDays: integer(),
});
