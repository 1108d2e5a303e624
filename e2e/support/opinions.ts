import { randomUUID } from 'node:crypto';
import type { AuditRecord, Opinion, SessionInfo } from '../../proxy/audit/schema';

/** The records of one past session, in which each command got that opinion. */
export function opinionRecords(
  rated: ({ command: string } & Partial<Opinion>)[],
  info: SessionInfo = {},
): AuditRecord[] {
  const id = randomUUID();
  const start = Date.now() - rated.length;
  const envelope = (at: number) =>
    ({ v: 1, journal: id, seq: at + 1, time: start + at, session: id, event: `${id}-${at}` }) as const;
  return [
    { ...envelope(0), type: 'session-start', info: { project: '/project', ...info } },
    ...rated.map(
      ({ command, ...opinion }, at): AuditRecord => ({
        ...envelope(at + 1),
        type: 'action',
        gate: 'terminal',
        action: { kind: 'command', command },
        verdict: { decision: 'allow', rule: 'default', reason: '' },
        layer: 'rule',
        outcome: 'allowed',
        opinion: { outcome: 'below', threshold: 100, provider: 'typesafe', model: 'scripted-1', ...opinion },
      }),
    ),
  ];
}
