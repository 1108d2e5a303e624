// A batch of journal lines on its way into the database. A bad line is refused alone.
import en from 'zod/v4/locales/en.js';
import type { Db } from '../../db/database';
import { type Sender, storeNotice, storeRecords } from '../../db/queries/store';
import { redact } from '../../proxy/audit/redact';
import { AuditRecord } from '../../proxy/audit/schema';
import { codeOf, messageOf } from '../../proxy/errors';

/** A step takes a few milliseconds, so that no batch keeps the dashboard or another proxy waiting. */
const LINES_A_STEP = 500;
const MOST_LISTED = 100;
const NEWLINE = 0x0a;
const inEnglish = { error: en().localeError };

/** The database cannot take anything now, as on a full disk. That is not the records' fault. */
const isOutage = (error: unknown): boolean =>
  /^(?:E[A-Z]+$|SQLITE_(?!CONSTRAINT|TOOBIG|MISMATCH|RANGE))/.test(codeOf(error) ?? '');

export class Batch {
  readonly refused: { line: number; reason: string }[] = [];
  #refusals = 0;
  #offset = 0;
  #line = 0;

  constructor(
    readonly lines: Buffer,
    private readonly sender: Sender,
  ) {}

  get isDone(): boolean {
    return this.#offset >= this.lines.length;
  }

  /** Stores the next few lines. It throws if the database can store nothing. */
  step(db: Db): void {
    const first = this.#line;
    const records = new Map<AuditRecord, number>();
    while (!this.isDone && this.#line - first < LINES_A_STEP) {
      const found = this.lines.indexOf(NEWLINE, this.#offset);
      const end = found < 0 ? this.lines.length : found;
      const text = this.lines.toString('utf8', this.#offset, end).trim();
      this.#offset = end + 1;
      this.#line++;
      const record = text && this.#parse(text);
      if (record) records.set(record, this.#line);
    }
    this.#store(db, records);
  }

  /** Leaves a warning among the events, since the sender will now delete what was refused. */
  noteRefusals(db: Db, senderName: string): void {
    const text = `${this.#refusals} of the records from ${senderName} could not be stored. The first: ${this.refused[0]?.reason}`;
    storeNotice(db, 'acp-guard', { code: 'records-refused', level: 'warning', text: redact(text) });
  }

  #parse(text: string): AuditRecord | undefined {
    try {
      // Spares an exception for each line of plain rubbish.
      if (!text.startsWith('{')) return this.#refuse(this.#line, 'The line is not a JSON object.');
      const value: unknown = JSON.parse(text);
      const { data, error } = AuditRecord.safeParse(value);
      if (!error) return data;
      const [issue] = AuditRecord.safeParse(value, inEnglish).error?.issues ?? [];
      this.#refuse(this.#line, `${issue?.path.join('.') || 'The record'}: ${issue?.message}`);
    } catch {
      this.#refuse(this.#line, 'The line is not JSON.');
    }
    return undefined;
  }

  #store(db: Db, records: Map<AuditRecord, number>): void {
    if (records.size === 0) return;
    try {
      const { refused } = storeRecords(db, records.keys(), this.sender);
      for (const { record, reason } of refused) this.#refuse(records.get(record) ?? 0, reason);
    } catch (error) {
      if (isOutage(error)) throw error;
      for (const [record, line] of records) {
        if (records.size === 1) this.#refuse(line, messageOf(error));
        else this.#store(db, new Map([[record, line]]));
      }
    }
  }

  #refuse(line: number, reason: string): undefined {
    if (this.#refusals++ < MOST_LISTED) this.refused.push({ line, reason: reason.slice(0, 300) });
  }
}
