// From the frames in IDE logs to records, none of them twice.
//
// A frame's place in its session is its timestamp, then its order within that millisecond. That is the same in a
// copy, an excerpt, an archive or a longer version of the log, so the database needs to keep only the spans of
// places that it has. Frames inside them are still replayed, for the state that later frames build on.
import { guardedSince, type Span, spansOf, storedInfo } from '../../db/queries/imports';
import { UNIQUE_ID_LENGTH } from '../../proxy/acp/conversation';
import { isObject, type Side } from '../../proxy/acp/message';
import { Recorder } from '../../proxy/audit/recorder';
import type { Entry, SessionInfo } from '../../proxy/audit/schema';
import { stableId } from '../../proxy/identity';
import type { Policy } from '../../proxy/policy/schema';
import type { Batch, Coverage } from './batch';
import { parseJson, timeOf } from './log-line';
import { Replay } from './replay';
import { type Frame, Switchboard } from './switchboard';

const PLACES_PER_MS = 1024;
/** Beyond this many, the session that has been quiet longest is shelved. */
const MAX_OPEN_SESSIONS = 64;
/** The IDE logs a session's first frames a little before the guard records its start. */
const HEAD_START_MS = 60_000;

interface OpenSession {
  replay: Replay;
  coverage: Coverage;
  /** The places that this reading has passed. `last` is the present frame's. */
  span: Span;
  isNew: boolean;
  time: number;
  /** Ids issued at the present frame. */
  issued: number;
  recorder?: Recorder;
}

export class Traffic {
  private switchboard = new Switchboard();
  private readonly open = new Map<string, OpenSession>();
  /** The little that is needed to go on with a session that was shelved. */
  private readonly shelved = new Map<string, { id: string; last: number; info: SessionInfo | undefined }>();
  private readonly guarded: Map<string, number>;
  private clock = 0;
  private isFileStart = true;

  constructor(
    private readonly policy: Policy,
    private batch: Batch,
  ) {
    this.guarded = guardedSince(batch.db);
  }

  beginFile(batch: Batch): void {
    this.batch = batch;
    this.isFileStart = true;
  }

  take(from: Side, json: string, clock: number): void {
    // A file that begins where the last one ended continues it, as after a rotation.
    if (this.isFileStart && clock < this.clock) {
      this.switchboard = new Switchboard();
      this.open.clear();
      this.shelved.clear();
    }
    this.isFileStart = false;
    this.clock = clock;
    const value = parseJson(json);
    for (const message of Array.isArray(value) ? value : [value]) {
      if (isObject(message)) this.place({ from, message });
      else this.batch.skip('broken');
    }
  }

  /** Hands over the streamed text so far. At the end of a file, all of it. */
  flush(hasEnded: boolean): void {
    for (const session of this.open.values()) {
      if (hasEnded) this.pause(session);
      else session.recorder?.flush();
    }
  }

  private pause(session: OpenSession): void {
    if (session.isNew) session.replay.pause();
    session.recorder?.end();
  }

  private place(frame: Frame): void {
    const { batch, clock } = this;
    const routed = this.switchboard.route(frame);
    if (typeof routed === 'string') batch.skip(routed);
    if (typeof routed !== 'object') return;
    const { acpId, opening } = routed;
    const time = timeOf(clock);
    if (acpId.length >= UNIQUE_ID_LENGTH && time >= (this.guarded.get(acpId) ?? Infinity) - HEAD_START_MS) {
      batch.skip('guarded');
      return;
    }

    const session = (!opening && this.open.get(acpId)) || this.begin(acpId, opening);
    const { span, coverage } = session;
    const place = Math.max(clock * PLACES_PER_MS, span.last + 1);
    session.isNew = !coverage.spans.some(({ first, last }) => first <= place && place <= last);
    session.time = time;
    session.issued = 0;
    span.last = place;
    if (session.isNew) batch.extended.add(coverage);
    try {
      session.replay.take(frame);
      batch.counts[session.isNew ? 'added' : 'known']++;
    } catch {
      batch.skip('malformed');
    }
  }

  private begin(acpId: string, opening: Frame[] | undefined): OpenSession {
    const { batch, policy } = this;
    this.shelve(acpId);
    const resumed = opening ? undefined : this.shelved.get(acpId);
    const first = Math.max(this.clock * PLACES_PER_MS, (resumed?.last ?? 0) + 1);
    if (this.open.size >= MAX_OPEN_SESSIONS) {
      const [quietest] = [...this.open].reduce((a, b) => (a[1].time <= b[1].time ? a : b));
      this.shelve(quietest);
    }

    const id = resumed?.id ?? stableId('import', acpId, acpId.length < UNIQUE_ID_LENGTH && first);
    const stored = spansOf(batch.db, id);
    const span = { first, last: first - 1 };
    const coverage = [...batch.extended].find(({ session }) => session === id) ?? {
      session: id,
      stored,
      spans: [...stored],
    };
    coverage.spans.push(span);

    const earlier = resumed?.info ?? storedInfo(batch.db, id);
    // Without an opening, the log merely goes on with a session that has started before.
    let isContinued = earlier !== undefined && !opening;
    const emit = (entry: Entry): void => {
      const isRestart = isContinued && entry.type === 'session-start';
      if (isRestart) isContinued = false;
      if (isRestart || !session.isNew) return;
      session.recorder ??= new Recorder({
        journal: `${id}-${span.last.toString(36)}`,
        emit: (record) => this.batch.add(record),
        policy: () => policy,
      });
      session.recorder.add(entry, session.time);
    };
    // Ids rise with time, which suits the database's index.
    const newId = (): string => `${span.last.toString(36)}-${id.slice(0, 8)}-${session.issued++}`;
    const replay = new Replay({ id, policy, earlier, emit, newId });
    const session: OpenSession = { replay, coverage, span, isNew: false, time: 0, issued: 0 };
    for (const frame of opening ?? []) replay.take(frame);
    this.open.set(acpId, session);
    return session;
  }

  private shelve(acpId: string): void {
    const session = this.open.get(acpId);
    if (!session) return;
    this.pause(session);
    this.shelved.set(acpId, { id: session.coverage.session, last: session.span.last, info: session.replay.info });
    this.open.delete(acpId);
  }
}
