// The one way in: records are stored once, and folded into their sessions and events, in one transaction.
import { randomUUID } from 'node:crypto';
import { eq, getTableColumns, sql } from 'drizzle-orm';
import { type AuditRecord, RECORD_VERSION, type RecordOf } from '../../proxy/audit/schema';
import { type Db, perDatabase, transaction } from '../database';
import { type AuditEvent, foldEvent, hourOf, POSITIONS_PER_MS, positionAt } from '../event';
import { sessions } from '../schema/events';
import { SHAPE_KEYS } from '../search/keys';
import { ANY_TAG, indexedText, sessionTag, shapeTag } from '../search/words';
import { foldSession, SERVER_SESSION, type SessionRow } from '../session';
import { trackOpinions } from './advisor';
import { trackIncidents } from './incidents';

export interface Sender {
  /** The name on the token. Without one, the records come from this machine, and may name their own person. */
  person?: string;
}

export interface Stored {
  stored: number;
  /** Records that were there already. */
  repeated: number;
  refused: { record: AuditRecord; reason: string }[];
}

/** An event that a batch made or changed. `event.position` is its `events.id`. */
export interface EventChange {
  event: AuditEvent;
  session: SessionRow;
  isNew: boolean;
}

/** The person whose token sent it, or null for this machine. */
type Owner = string | null;

interface Journal {
  id: number;
  owner: Owner;
  lastSeq: number;
}

interface Touched {
  position: number;
  session: SessionRow;
  /** The shape that it was stored with. A new event has none, and `records` is then all that it has. */
  shape?: number;
  records: AuditRecord[];
}

const statements = perDatabase((db) => {
  const prepare = <Row>(text: string) => db.$client.prepare<unknown[], Row>(text);
  const columns = Object.keys(getTableColumns(sessions));
  return {
    journal: prepare<Journal>(
      `select id, owner, (select coalesce(max(seq), 0) from records where journal = journals.id) lastSeq
       from journals where key = ?`,
    ),
    addJournal: prepare('insert into journals (key, owner) values (?, ?)'),
    session: db
      .select()
      .from(sessions)
      .where(eq(sessions.key, sql.placeholder('key')))
      .prepare(),
    addSession: prepare(
      `insert into sessions (key, owner, person, startedAt, lastAt, info, infoTimes)
       values (@key, @owner, @owner, @time, @time, '{}', '{}')`,
    ),
    saveSession: prepare(
      `update sessions set ${columns.filter((name) => name !== 'id' && name !== 'key').map((name) => `${name} = @${name}`)} where id = @id`,
    ),
    hasRecord: prepare('select 1 from records where journal = ? and seq = ?').pluck(),
    addRecord: prepare('insert into records (journal, seq, session, event, json) values (?, ?, ?, ?, ?)'),
    recordsOf: prepare<string>('select json from records where event = ?').pluck(),
    event: prepare<{ id: number; shape: number }>('select id, shape from events where key = ? and session = ?'),
    lastPosition: prepare<number | null>('select max(id) from events where id >= ? and id < ?').pluck(),
    pending: prepare<{ id: number; key: string; shape: number }>(
      `select id, key, shape from events indexed by events_session_shape
       where session = ? and shape in (select id from shapes where outcome = 'pending')`,
    ),
    addEvent: prepare('insert into events (id, key, session, shape, time, summary) values (?, ?, ?, ?, ?, ?)'),
    saveEvent: prepare('update events set shape = ?, time = ?, summary = ? where id = ?'),
    shape: prepare<number>('select id from shapes where key = ?').pluck(),
    addShape: prepare(`insert into shapes (key, ${SHAPE_KEYS}) values (?, ${SHAPE_KEYS.map(() => '?')})`),
    outcomeOf: prepare<AuditEvent['outcome'] | null>('select outcome from shapes where id = ?').pluck(),
    tally: prepare(
      'insert into tallies (hour, shape, session, count, outcome) values (?, ?, ?, ?, ?) on conflict do update set count = count + excluded.count',
    ),
    index: prepare('insert or replace into words (rowid, command, path, text, tags) values (?, ?, ?, ?, ?)'),
  };
});

/** Far more than a proxy writes, and far less than would overflow the stack of whoever reads it. */
const MAX_DEPTH = 200;

const nestsBeyond = (value: unknown, levels: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => nestsBeyond(inner, levels - 1)));

/** Only a tool's input has no schema. */
function isTooDeep(record: AuditRecord): boolean {
  const holder = record.type === 'action' ? record.action : record;
  return 'input' in holder && nestsBeyond(holder.input, MAX_DEPTH);
}

/** One transaction's work. Each session, event and tally is written once, however many records touch it. */
class Batch {
  private readonly sql: ReturnType<typeof statements>;
  private readonly journals = new Map<string, Journal>();
  private readonly sessions = new Map<string, SessionRow>();
  private readonly events = new Map<string, Touched>();
  private readonly shapes = new Map<string, number>();
  /** The next free position in each millisecond, by its first. */
  private readonly free = new Map<number, number>();
  private readonly tallies = new Map<
    string,
    [hour: number, shape: number, session: number, count: number, outcome: string | null]
  >();

  constructor(private readonly db: Db) {
    this.sql = statements(db);
  }

  add(claimed: AuditRecord, owner: Owner): 'stored' | 'repeated' | { reason: string } {
    const record =
      owner !== null && 'info' in claimed ? { ...claimed, info: { ...claimed.info, person: owner } } : claimed;
    const journal = this.journal(record.journal, owner);
    if (journal.owner !== owner) return { reason: `Journal ${record.journal} belongs to someone else.` };
    if (record.seq <= journal.lastSeq && this.sql.hasRecord.get(journal.id, record.seq)) return 'repeated';
    if (isTooDeep(record)) return { reason: 'It is nested too deeply.' };
    const session = this.session(record, owner);
    if (!session) return { reason: `Session ${record.session} belongs to someone else.` };

    journal.lastSeq = Math.max(journal.lastSeq, record.seq);
    foldSession(session, record);
    const event = record.type === 'session-update' ? undefined : this.event(record, session);
    event?.records.push(record);
    this.sql.addRecord.run(journal.id, record.seq, session.id, event?.position ?? null, JSON.stringify(record));
    // No answer can come any more, so its open questions are folded again.
    for (const { id, key, shape } of record.type === 'session-end' ? this.sql.pending.all(session.id) : []) {
      this.events.set(`${session.id} ${key}`, { position: id, session, shape, records: [] });
    }
    return 'stored';
  }

  finish(): void {
    // The text index starts a new segment whenever a position is lower than the last.
    const changes = [...this.events.values()].sort((a, b) => a.position - b.position).map((each) => this.save(each));
    for (const tally of this.tallies.values()) if (tally[3] !== 0) this.sql.tally.run(tally);
    for (const session of this.sessions.values()) {
      const { info, infoTimes } = session;
      this.sql.saveSession.run({ ...session, info: JSON.stringify(info), infoTimes: JSON.stringify(infoTimes) });
    }
    const actions = changes.filter(({ event }) => event.type === 'action');
    trackIncidents(this.db, actions);
    trackOpinions(this.db, actions);
    for (const { event, session, shape } of changes) {
      this.sql.index.run(
        BigInt(event.position),
        ...indexedText(event),
        `${ANY_TAG} ${sessionTag(session.id)} ${shapeTag(shape)}`,
      );
    }
  }

  private journal(key: string, owner: Owner): Journal {
    const journal = this.journals.get(key) ??
      this.sql.journal.get(key) ?? {
        id: Number(this.sql.addJournal.run(key, owner).lastInsertRowid),
        owner,
        lastSeq: 0,
      };
    this.journals.set(key, journal);
    return journal;
  }

  /** The record's session, unless it is another's. */
  private session({ session: key, time }: AuditRecord, owner: Owner): SessionRow | undefined {
    if (owner !== null && key.startsWith(SERVER_SESSION)) return undefined;
    let session = this.sessions.get(key) ?? this.sql.session.get({ key });
    if (!session) {
      this.sql.addSession.run({ key, owner, time });
      session = this.sql.session.get({ key });
    }
    if (session?.owner !== owner) return undefined;
    this.sessions.set(key, session);
    return session;
  }

  private event(record: AuditRecord, session: SessionRow): Touched {
    const name = `${session.id} ${record.event}`;
    let touched = this.events.get(name);
    if (!touched) {
      const stored = this.sql.event.get(record.event, session.id);
      touched = { position: stored?.id ?? this.place(record.time), session, shape: stored?.shape, records: [] };
      this.events.set(name, touched);
    }
    return touched;
  }

  /** The first free position at that time. A full millisecond spills into the next. */
  private place(time: number): number {
    for (let first = positionAt(time); ; first += POSITIONS_PER_MS) {
      const end = first + POSITIONS_PER_MS;
      const position = this.free.get(first) ?? (this.sql.lastPosition.get(first, end) ?? first - 1) + 1;
      this.free.set(first, position + 1);
      if (position < end) return position;
    }
  }

  private save({ position, session, shape: oldShape, records }: Touched): EventChange & { shape: number } {
    const isNew = oldShape === undefined;
    const all = isNew ? records : this.sql.recordsOf.all(position).map((json): AuditRecord => JSON.parse(json));
    const event = foldEvent(all, position, session.closedAt);
    const shape = this.shape(event);
    if (isNew) this.sql.addEvent.run(position, event.id, session.id, shape, event.time, event.summary);
    else this.sql.saveEvent.run(shape, event.time, event.summary, position);
    if (shape !== oldShape) {
      if (!isNew) this.count(session, position, oldShape, this.sql.outcomeOf.get(oldShape) ?? undefined, -1);
      this.count(session, position, shape, event.outcome, 1);
    }
    return { event, session, isNew, shape };
  }

  private shape(event: AuditEvent): number {
    const values = SHAPE_KEYS.map((name) => event[name] ?? null);
    const key = JSON.stringify(values);
    const id =
      this.shapes.get(key) ?? this.sql.shape.get(key) ?? Number(this.sql.addShape.run(key, values).lastInsertRowid);
    this.shapes.set(key, id);
    return id;
  }

  private count(
    session: SessionRow,
    position: number,
    shape: number,
    outcome: AuditEvent['outcome'],
    by: number,
  ): void {
    session.events += by;
    if (outcome) session[outcome] += by;
    const hour = hourOf(position);
    const key = `${hour} ${shape} ${session.id}`;
    const tally = this.tallies.get(key);
    if (tally) tally[3] += by;
    else this.tallies.set(key, [hour, shape, session.id, by, outcome ?? null]);
  }
}

/** Stores several senders' records as `storeRecords` does, but leaves it to the caller to announce them. */
export function storeDeliveries(db: Db, deliveries: (Sender & { records: Iterable<AuditRecord> })[]): Stored {
  const batch = new Batch(db);
  const result: Stored = { stored: 0, repeated: 0, refused: [] };
  transaction(db, () => {
    for (const { records, person = null } of deliveries) {
      for (const record of records) {
        const fate = batch.add(record, person);
        if (typeof fate === 'string') result[fate]++;
        else result.refused.push({ record, ...fate });
      }
    }
    batch.finish();
  });
  return result;
}

/** Stores valid records, all or none, and returns after the commit. It throws if the disk is full. */
export function storeRecords(db: Db, records: Iterable<AuditRecord>, { person }: Sender = {}): Stored {
  const result = storeDeliveries(db, [{ records, person }]);
  if (result.stored > 0) db.changes.announce('events');
  return result;
}

/** Records something that a person did on the server, such as a change of policy. Returns the event's id. */
export function storeNotice(
  db: Db,
  person: string,
  {
    code,
    text,
    level = 'info',
  }: Pick<RecordOf<'notice'>, 'code' | 'text'> & Partial<Pick<RecordOf<'notice'>, 'level'>>,
): string {
  const id = randomUUID();
  const session = `${SERVER_SESSION}${person}`;
  const envelope = { v: RECORD_VERSION, journal: id, time: Date.now(), session, event: id } as const;
  storeRecords(db, [
    { ...envelope, seq: 1, type: 'session-update', info: { person, title: `Changes by ${person}` } },
    { ...envelope, seq: 2, type: 'notice', code, level, text },
  ]);
  return id;
}
