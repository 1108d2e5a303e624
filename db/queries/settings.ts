import type { Db } from '../database';
import { settings } from '../schema/settings';

/** Null while everything is kept. */
export function retentionDays(db: Db): number | null {
  return db.select().from(settings).get()?.retentionDays ?? null;
}

export function setRetentionDays(db: Db, retentionDays: number | null): void {
  db.insert(settings)
    .values({ id: 1, retentionDays })
    .onConflictDoUpdate({ target: settings.id, set: { retentionDays } })
    .run();
  db.changes.announce('settings');
}
