// Collects what one file adds, stores it in transactions of bounded size, and keeps count.
import { isDeepStrictEqual } from 'node:util';
import { type Db, transaction } from '../../db/database';
import { type Span, setSpans, spansOf, storedInfo } from '../../db/queries/imports';
import { type Sender, storeRecords } from '../../db/queries/store';
import type { AuditRecord } from '../../proxy/audit/schema';
import { UserError } from '../../proxy/errors';
import type { ImportSummary, Skip } from './summary';

/** Which of a logged session's frames have been imported. */
export interface Coverage {
  session: string;
  /** As in the database, and as it will be after the next commit. */
  stored: Span[];
  spans: Span[];
}

function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.first - b.first)) {
    const previous = result.at(-1);
    if (previous && span.first <= previous.last) previous.last = Math.max(previous.last, span.last);
    else result.push({ ...span });
  }
  return result;
}

export class Batch {
  /** The line that is being read, and the file that it is in if that is in an archive. */
  line = 0;
  file: string | undefined;
  readonly counts: ImportSummary = {
    sessions: 0,
    added: 0,
    known: 0,
    unit: 'frame',
    observed: 0,
    unknown: 0,
    skipped: {},
  };
  readonly extended = new Set<Coverage>();
  readonly records: AuditRecord[] = [];
  /** A commit threw. Its records are gone, so no later one may claim their spans. */
  hasFailed = false;
  /** A line in the form of an IDE's log has been seen. */
  hasLog = false;
  private readonly sessions = new Set<string>();
  /** For each event that a rule objects to and that was not rejected: whether that rests on the unknown. */
  private readonly objections = new Map<string, boolean>();

  constructor(
    readonly db: Db,
    private readonly sender: Sender,
  ) {}

  skip(reason: Skip, count: number = 1): void {
    const { skipped } = this.counts;
    skipped[reason] ??= { count: 0, first: `${this.file ? `${this.file}, ` : ''}line ${this.line}` };
    skipped[reason].count += count;
  }

  add(record: AuditRecord): void {
    this.records.push(record);
    if (this.counts.unit !== 'frame') return;
    if (record.type === 'action' && record.outcome === 'observed') {
      this.objections.set(record.event, Boolean(record.verdict.unknown) && this.objections.get(record.event) !== false);
    } else if (record.type === 'answer' && !record.answer.startsWith('allow')) this.objections.delete(record.event);
  }

  /** Records and the spans that they came from are stored together, so an import may stop at any moment. */
  commit(): void {
    const { db, counts } = this;
    const records = this.records.splice(0);
    const extended = [...this.extended];
    this.extended.clear();
    if (records.length + extended.length === 0) return;
    this.hasFailed = true;
    const { stored, refused } = transaction(db, () => {
      if (extended.some(({ session, stored }) => !isDeepStrictEqual(spansOf(db, session), stored))) {
        throw new UserError('another import is storing the same session. Try again when it has ended.');
      }
      const result = storeRecords(db, records, this.sender);
      const foreign = new Set(result.refused.map(({ record }) => record.session));
      for (const coverage of extended) {
        if (foreign.has(coverage.session) || !storedInfo(db, coverage.session)) continue;
        coverage.stored = merged(coverage.spans);
        setSpans(db, coverage.session, coverage.stored);
      }
      return result;
    });
    this.hasFailed = false;
    if (refused.length > 0) this.skip('refused', refused.length);
    if (stored === 0) return;
    // The store announced them too, but before they could be seen.
    db.changes.announce('events');
    for (const { session } of records) this.sessions.add(session);
    counts.session = records.at(-1)?.session;
  }

  get summary(): ImportSummary {
    const unknown = [...this.objections.values()].filter(Boolean).length;
    return { ...this.counts, sessions: this.sessions.size, observed: this.objections.size - unknown, unknown };
  }
}
