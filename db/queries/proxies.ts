import { and, desc, eq, gt, isNull, notInArray, or } from 'drizzle-orm';
import { RECORD_VERSION } from '../../proxy/audit/schema';
import { type Db, transaction } from '../database';
import { sessions } from '../schema/events';
import { proxies } from '../schema/proxies';
import { type Sender, storeRecords } from './store';

/** Containers come and go under ever new host names, so only the latest are kept. */
const MOST_MACHINES_A_PERSON = 500;

export type Machine = Omit<typeof proxies.$inferSelect, 'id'>;

export function saveMachines(db: Db, machines: Machine[]): void {
  transaction(db, () => {
    for (const machine of machines) {
      db.insert(proxies)
        .values(machine)
        .onConflictDoUpdate({ target: [proxies.person, proxies.host], set: machine })
        .run();
    }
    for (const person of new Set(machines.map((machine) => machine.person))) {
      const theirs = eq(proxies.person, person);
      const latest = db
        .select({ id: proxies.id })
        .from(proxies)
        .where(theirs)
        .orderBy(desc(proxies.lastContact))
        .limit(MOST_MACHINES_A_PERSON);
      db.delete(proxies)
        .where(and(theirs, notInArray(proxies.id, latest)))
        .run();
    }
  });
  db.changes.announce('proxies');
}

export function listMachines(db: Db): (typeof proxies.$inferSelect)[] {
  return db.select().from(proxies).orderBy(proxies.person, proxies.host).all();
}

/** Ends the sessions that a dead proxy left open, which also settles their unanswered questions. */
export function endSessionsOf(db: Db, journal: string, sender: Sender): void {
  const open = db
    .select({ id: sessions.id, key: sessions.key, lastAt: sessions.lastAt })
    .from(sessions)
    .where(
      and(
        eq(sessions.journal, journal),
        sender.person === undefined ? isNull(sessions.owner) : eq(sessions.owner, sender.person),
        or(isNull(sessions.closedAt), gt(sessions.openedAt, sessions.closedAt)),
      ),
    )
    .all();
  const ends = open.map(({ id, key, lastAt }) => {
    const envelope = { v: RECORD_VERSION, journal: `${journal}-end`, seq: id, time: lastAt, session: key } as const;
    return { ...envelope, event: `${journal}-end-${id}`, type: 'session-end', signal: 'a kill or a crash' } as const;
  });
  storeRecords(db, ends, sender);
}
