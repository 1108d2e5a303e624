import type { Db } from '../../db/database';
import { removeSampleSessions } from '../../db/queries/remove';
import { storeRecords } from '../../db/queries/store';

/** Replaces any earlier sample sessions with new ones that end shortly before `now`. Returns how many. */
export async function loadSamples(db: Db, now: number = Date.now()): Promise<number> {
  const { recordSamples } = await import('./record');
  const records = await recordSamples(now);
  removeSampleSessions(db);
  storeRecords(db, records);
  return new Set(records.map(({ session }) => session)).size;
}
