import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

export const ROLES = ['admin', 'reviewer', 'proxy'] as const;
export type Role = (typeof ROLES)[number];

export const tokens = sqliteTable('tokens', {
  id: integer().primaryKey({ autoIncrement: true }),
  /** The person: what this token sends or changes is recorded under this name. */
  name: text().notNull(),
  role: text({ enum: ROLES }).notNull(),
  hash: text().notNull().unique(),
  createdAt: integer().notNull(),
  usedAt: integer(),
  revokedAt: integer(),
});
