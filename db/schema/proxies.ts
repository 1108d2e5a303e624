import { integer, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';

/** What each machine last said of itself. All proxies of one person on one host share a row. */
export const proxies = sqliteTable(
  'proxies',
  {
    id: integer().primaryKey(),
    person: text().notNull(),
    host: text().notNull(),
    version: text().notNull(),
    policyVersion: integer(),
    backlogBytes: integer().notNull(),
    lastContact: integer().notNull(),
  },
  (table) => [uniqueIndex('proxies_machine').on(table.person, table.host)],
);
