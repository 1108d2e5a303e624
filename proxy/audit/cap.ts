// Keeps unsent journals within their cap: the oldest conversation goes first, and verdicts only when none is left.
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { codeOf } from '../errors';
import { newId } from '../identity';
import { isConversation } from './recorder';
import type { AuditRecord, Entry } from './schema';
import { isFinished, listSegments, type Segment, sizeOf } from './segments';

const CAP_BYTES = 256 * 2 ** 20;
/** Shedding goes a little further than it must, so that it is not needed again at once. */
const TARGET = 0.9;

/** Returns how many records other than conversation had to go. */
export async function enforceCap(folder: string, cap: number = CAP_BYTES): Promise<number> {
  const segments = listSegments(folder);
  let total = segments.reduce((sum, segment) => sum + sizeOf(segment), 0);
  if (total <= cap) return 0;
  let lost = 0;
  const remove = (segment: Segment): void => {
    lost += recordsIn(segment).length;
    rmSync(segment.file);
  };
  for (const shed of [dropConversation, remove]) {
    for (const segment of segments.filter(isFinished)) {
      if (total <= (shed === remove ? cap : cap * TARGET)) break;
      const size = sizeOf(segment);
      try {
        shed(segment);
      } catch (error) {
        // Another process has just sent or shed it.
        if (codeOf(error) !== 'ENOENT') throw error;
      }
      total -= size - sizeOf(segment);
      await setImmediate();
    }
  }
  return lost;
}

export function lossEntry(count: number, session: string): Entry {
  const text = `The oldest ${count} unsent records, verdicts among them, were dropped: no server took them before the journals reached their cap.`;
  return { type: 'notice', session, event: newId(), code: 'dropped', level: 'warning', text };
}

function recordsIn({ file }: Segment): AuditRecord[] {
  return readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((line) => {
      try {
        return JSON.parse(line) ?? [];
      } catch {
        return [];
      }
    });
}

/** In each session a notice takes the number of the last record dropped, so it is stored only if that one was not. */
function dropConversation(segment: Segment): void {
  const kept: AuditRecord[] = [];
  const dropped = new Map<string, { last: AuditRecord; count: number }>();
  for (const record of recordsIn(segment)) {
    const hasOutput = record.type === 'tool' && (record.output?.length ?? 0) > 100;
    if (hasOutput) kept.push({ ...record, output: '[… dropped: the unsent journals were over their cap …]' });
    else if (!isConversation(record.type)) kept.push(record);
    else dropped.set(record.session, { last: record, count: (dropped.get(record.session)?.count ?? 0) + 1 });
  }
  for (const { last, count } of dropped.values()) {
    const { v, journal, seq, time, session } = last;
    const text = `${count} records of conversation were dropped, because no server took them before the unsent journals reached their cap. Actions and verdicts were kept.`;
    kept.push({
      v,
      journal,
      seq,
      time,
      session,
      event: `${journal}-${seq}`,
      type: 'notice',
      code: 'dropped',
      level: 'warning',
      text,
    });
  }
  const content = kept
    .sort((a, b) => a.seq - b.seq)
    .map((record) => `${JSON.stringify(record)}\n`)
    .join('');
  if (Buffer.byteLength(content) >= statSync(segment.file).size) return;
  const draft = `${segment.file}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    renameSync(draft, segment.file);
  } finally {
    rmSync(draft, { force: true });
  }
}
