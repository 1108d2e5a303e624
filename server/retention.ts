// Nothing is deleted until an admin sets a period.
import { setImmediate } from 'node:timers/promises';
import * as z from 'zod/mini';
import type { Db } from '../db/database';
import { DAY, HOUR } from '../db/event';
import { removeExpiredSessions } from '../db/queries/remove';
import { retentionDays, setRetentionDays } from '../db/queries/settings';
import { storeNotice } from '../db/queries/store';
import { messageOf } from '../proxy/errors';
import type { App } from './context';

export const RetentionDays = z.int().check(z.positive(), z.lte(36_500));

const period = (days: number | null): string => (days === null ? 'for ever' : `${days} ${days === 1 ? 'day' : 'days'}`);

export function changeRetention(db: Db, days: number | null, by: string): void {
  const before = retentionDays(db);
  if (days === before) return;
  setRetentionDays(db, days);
  storeNotice(db, by, {
    code: 'retention-changed',
    text: `${by} changed retention from ${period(before)} to ${period(days)}.`,
  });
}

/** Sweeps now, every hour, and when the period changes. */
export function startRetention({ db, stopping }: App): void {
  const sweep = async (): Promise<void> => {
    try {
      // Other work gets its turn between steps, and may change the period.
      for (await setImmediate(); !stopping.aborted; await setImmediate()) {
        await db.free;
        const days = retentionDays(db);
        if (days === null || removeExpiredSessions(db, Date.now() - days * DAY) === 0) return;
      }
    } catch (error) {
      console.error(`acp-guard: could not remove old sessions: ${messageOf(error)}`);
    }
  };
  db.changes.on('change', (topic) => topic === 'settings' && sweep());
  setInterval(sweep, HOUR).unref();
  void sweep();
}
