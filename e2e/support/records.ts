// Short ways to write records, for tests of what is stored.
import type { AuditRecord, RecordOf } from '../../proxy/audit/schema';

export const NOON = Date.UTC(2026, 2, 2, 12);

/** A journal of one session. Each record is a second later, and an event of its own, unless it says otherwise. */
export function journalOf(session: string, journal: string = `journal-${session}`, start: number = NOON) {
  let seq = 0;
  const record = (type: AuditRecord['type'], fields: object = {}): AuditRecord =>
    ({
      v: 1,
      journal,
      seq: ++seq,
      time: start + seq * 1000,
      session,
      event: `${journal}-${seq}`,
      type,
      ...fields,
    }) as AuditRecord;
  const command = (
    text: string,
    decision: 'allow' | 'ask' | 'deny' = 'allow',
    fields: object = {},
  ): RecordOf<'action'> =>
    record('action', {
      gate: 'hook',
      action: { kind: 'command', command: text },
      verdict: { decision, rule: decision === 'allow' ? 'default' : `test.${decision}`, reason: 'Because.' },
      layer: 'rule',
      outcome: { allow: 'allowed', ask: 'pending', deny: 'prevented' }[decision],
      ...fields,
    }) as RecordOf<'action'>;
  return { record, command };
}
