import { desc, eq, getTableColumns, lt, ne, sql } from 'drizzle-orm';
import type { Db } from '../database';
import { shapes } from '../schema/events';
import { exceptionUses, policyVersions } from '../schema/policy';
import { among } from '../search/conditions';

export type PolicyVersion = typeof policyVersions.$inferSelect;

export function addPolicyVersion(db: Db, version: Omit<typeof policyVersions.$inferInsert, 'version'>): PolicyVersion {
  return db.insert(policyVersions).values(version).returning().get();
}

/** That version, or else the latest. */
export function findPolicyVersion(db: Db, version?: number): PolicyVersion | undefined {
  return db
    .select()
    .from(policyVersions)
    .where(version === undefined ? undefined : eq(policyVersions.version, version))
    .orderBy(desc(policyVersions.version))
    .limit(1)
    .get();
}

/** Newest first. */
export function policyHistory(db: Db, limit: number, before?: number): Omit<PolicyVersion, 'text'>[] {
  const { text: _, ...columns } = getTableColumns(policyVersions);
  return db
    .select(columns)
    .from(policyVersions)
    .where(before === undefined ? undefined : lt(policyVersions.version, before))
    .orderBy(desc(policyVersions.version))
    .limit(limit)
    .all();
}

export function noteExceptionUse(db: Db, id: string, usedAt: number): void {
  db.insert(exceptionUses)
    .values({ id, usedAt })
    .onConflictDoUpdate({ target: exceptionUses.id, set: { usedAt: sql`max(usedAt, ${usedAt})` } })
    .run();
}

export function lastUses(db: Db, ids: string[]): Map<string, number> {
  const rows = db.select().from(exceptionUses).where(among(exceptionUses.id, ids)).all();
  return new Map(rows.map(({ id, usedAt }) => [id, usedAt]));
}

/** So that the ids may be given again. */
export function forgetUses(db: Db, ids: string[]): void {
  db.delete(exceptionUses).where(among(exceptionUses.id, ids)).run();
}

/** How many actions each rule has decided. */
export function ruleHits(db: Db): { rule: string; hits: number }[] {
  return db
    .select({
      rule: sql<string>`rule`,
      hits: sql<number>`total((select sum(count) from tallies where tallies.shape = shapes.id))`,
    })
    .from(shapes)
    .where(ne(shapes.rule, 'default'))
    .groupBy(shapes.rule)
    .all();
}
