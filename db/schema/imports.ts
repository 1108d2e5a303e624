import { integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { sessions } from './events';

/** The stretches of a session's traffic that have been imported, by the places of their first and last frames. */
export const importedSpans = sqliteTable(
  'imported_spans',
  {
    session: text()
      .notNull()
      .references(() => sessions.key, { onDelete: 'cascade' }),
    first: integer().notNull(),
    last: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.session, table.first] })],
);
