// The lines of acp-guard's own files: a journal holds records, and an export holds events.
import { hasEvent, hasRecord, storedInfo } from '../../db/queries/imports';
import { type Fields, fieldsOf, isObject } from '../../proxy/acp/message';
import { AuditRecord, RECORD_VERSION } from '../../proxy/audit/schema';
import { stableId } from '../../proxy/identity';
import type { Batch } from './batch';
import { parseJson } from './log-line';

const RECORDS_PER_EVENT = 8;

/** An exported event's records are named after the event, so that a journal can tell that it is there already. */
function nameOf(session: unknown, event: unknown): { journal: string; seq: number } {
  const hash = stableId(event);
  return {
    journal: `export-${stableId(session)}`,
    seq: Number.parseInt(hash.slice(0, 12), 16) * RECORDS_PER_EVENT + 1,
  };
}

/** Records that fold into the event again. The schema drops the fields that each does not have. */
function unfold(event: Fields, isNewSession: boolean): Fields[] {
  const { id, session, time, type, tool, answer, stopReason, count, title, person, project, agent } = event;
  const source = event.source === 'sample' ? 'sample' : 'import';
  const origin = Object.entries({ source, title, person, project, agent }).filter(([, value]) => value);
  const bodies = [
    type === 'tool' ? { ...fieldsOf(tool), type } : { ...event, info: { ...fieldsOf(event.info), source } },
    type === 'action' && tool && { ...fieldsOf(tool), type: 'tool' },
    answer && { ...event, type: 'answer' },
    stopReason && { stopReason, type: 'turn-end' },
    count && { count, type: 'repeat' },
    isNewSession && { type: 'session-update', info: Object.fromEntries(origin) },
  ];
  const { journal, seq } = nameOf(session, id);
  const envelope = { v: RECORD_VERSION, journal, time, session, event: id };
  return bodies.filter(isObject).map((body, index) => ({ ...body, ...envelope, seq: seq + index }));
}

function takeEvent(event: Fields, batch: Batch): void {
  const session = String(event.session);
  batch.counts.unit = 'event';
  const isNewSession = !storedInfo(batch.db, session) && batch.records.at(-1)?.session !== session;
  const records = unfold(event, isNewSession).map((record) => AuditRecord.safeParse(record).data);
  if (!records.every((record) => record !== undefined)) batch.skip('invalid');
  else if (hasEvent(batch.db, session, String(event.id))) batch.counts.known++;
  else {
    batch.counts.added++;
    for (const record of records) batch.add(record);
  }
}

function takeRecord(line: Fields, batch: Batch): void {
  const { data: record } = AuditRecord.safeParse(line);
  batch.counts.unit = 'record';
  if (!record) batch.skip('invalid');
  else if (hasRecord(batch.db, record) || hasRecord(batch.db, nameOf(record.session, record.event))) {
    batch.counts.known++;
  } else {
    batch.counts.added++;
    batch.add(record);
  }
}

export function takeOwnLine(text: string, batch: Batch): void {
  const line = parseJson(text);
  if (!isObject(line)) batch.skip('broken');
  else if ('journal' in line) takeRecord(line, batch);
  else takeEvent(line, batch);
}
