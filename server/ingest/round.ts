// One commit's work: journal lines from any number of senders. A bad line is refused alone.
import { compile } from 'zod/mini';
import en from 'zod/v4/locales/en.js';
import { type Db, transaction } from '../../db/database';
import { type Sender, storeDeliveries } from '../../db/queries/store';
import { AuditRecord } from '../../proxy/audit/schema';
import { codeOf, messageOf } from '../../proxy/errors';

const LONGEST_REASON = 300;
const NEWLINE = 0x0a;
const inEnglish = { error: en().localeError };
const QuickRecord = compile(AuditRecord);

/** Whole lines from one sender. */
export interface Slice extends Sender {
  bytes: Uint8Array;
  firstLine: number;
}

export interface Refusal {
  line: number;
  reason: string;
}

/** The database cannot take anything now, as on a full disk. That is not the records' fault. */
const isOutage = (error: unknown): boolean =>
  /^(?:E[A-Z]+$|SQLITE_(?!CONSTRAINT|TOOBIG|MISMATCH|RANGE))/.test(codeOf(error) ?? '');

/** Where a line ends: after its line feed, or with the bytes. */
export const lineEnd = (bytes: Buffer, start: number): number => bytes.indexOf(NEWLINE, start) + 1 || bytes.length;

/** Decoded one by one, so that a line of ASCII stays a narrow string, which is quicker at every later step. */
function* linesOf({
  bytes: { buffer, byteOffset, length },
  firstLine,
}: Slice): Generator<[line: number, text: string]> {
  const bytes = Buffer.from(buffer, byteOffset, length);
  for (let line = firstLine, start = 0; start < length; line++) {
    const end = lineEnd(bytes, start);
    yield [line, bytes.toString('utf8', start, end).trim()];
    start = end;
  }
}

/** The record, or why there is none. */
function parse(line: string): AuditRecord | string {
  // Spares an exception for each line of plain rubbish.
  if (!line.startsWith('{')) return 'The line is not a JSON object.';
  try {
    const value: unknown = JSON.parse(line);
    const { data } = QuickRecord.safeParse(value);
    if (data) return data;
    const [issue] = AuditRecord.safeParse(value, inEnglish).error?.issues ?? [];
    return `${issue?.path.join('.') || 'The record'}: ${issue?.message}`;
  } catch {
    return 'The line is not JSON.';
  }
}

/** Gives each slice's refusals, after the commit. It throws if the database can store nothing. */
export function storeRound(db: Db, slices: Slice[]): Refusal[][] {
  const refusals = slices.map((): Refusal[] => []);
  const refusers = new Map<AuditRecord, (reason: string) => void>();
  const deliveries = slices.map((slice, index) => {
    const records: AuditRecord[] = [];
    for (const [line, text] of linesOf(slice)) {
      const refuse = (reason: string): void =>
        void refusals[index]?.push({ line, reason: reason.slice(0, LONGEST_REASON) });
      const parsed = text && parse(text);
      if (typeof parsed === 'object') {
        records.push(parsed);
        refusers.set(parsed, refuse);
      } else if (parsed) refuse(parsed);
    }
    return { records, person: slice.person };
  });

  /** Gives the error if the records are at fault. */
  const attempt = (chosen: typeof deliveries): unknown => {
    try {
      for (const { record, reason } of storeDeliveries(db, chosen).refused) refusers.get(record)?.(reason);
      return undefined;
    } catch (error) {
      if (isOutage(error)) throw error;
      return error;
    }
  };
  if (refusers.size > 0 && attempt(deliveries)) {
    transaction(db, () => {
      for (const { records, person } of deliveries) {
        for (const record of records) {
          const error = attempt([{ records: [record], person }]);
          if (error) refusers.get(record)?.(messageOf(error));
        }
      }
    });
  }
  return refusals.map((refused) => refused.sort((a, b) => a.line - b.line));
}
