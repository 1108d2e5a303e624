import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** One difference between two policies. The values are JSON; a missing one was not set. */
export interface PolicyChange {
  key: string;
  /** An item was added to the list at `key`, or removed from it. */
  item?: boolean;
  from?: string;
  to?: string;
}

/** Each valid text that the policy file has had. The file is the truth, and this is its history. */
export const policyVersions = sqliteTable('policy_versions', {
  version: integer().primaryKey({ autoIncrement: true }),
  time: integer().notNull(),
  author: text().notNull(),
  note: text(),
  text: text().notNull(),
  changes: text({ mode: 'json' }).$type<PolicyChange[]>().notNull(),
  /** The id of the event that tells of the change. The first version is no change. */
  event: text(),
});

/** When each exception last let an action pass. A row spends a `once` exception. */
export const exceptionUses = sqliteTable('exception_uses', {
  id: text().primaryKey(),
  usedAt: integer().notNull(),
});
