// Replaces all in a sample session's records that tells of this machine and this moment. Verdicts stay as given.
import { HOUR } from '../../db/event';
import type { AuditRecord, SessionInfo } from '../../proxy/audit/schema';
import type { Script } from './script';

/** The seconds that pass before each kind of event, as they might in a real session. */
const PAUSES: Partial<Record<AuditRecord['type'], number>> = { prompt: 47, thought: 4, message: 9, plan: 3, tool: 14 };
const SECONDS_TO_ANSWER = 11;

const LAUNCH: Record<Script['agent'], string[]> = {
  claude: ['claude-agent-acp'],
  gemini: ['gemini', '--acp'],
  'in-house-agent': ['in-house-agent', '--acp'],
};

interface Origin {
  id: string;
  script: Script;
  /** The scratch home folder. */
  home: string;
  now: number;
}

function sampleInfo({ agent, seat: { person, host } }: Script): SessionInfo {
  return { source: 'sample', person, host, agent, command: LAUNCH[agent], model: 'scripted' };
}

export function restamp(records: AuditRecord[], { id, script, home, now }: Origin): AuditRecord[] {
  const tidy: AuditRecord[] = JSON.parse(JSON.stringify(records), (_key, value: unknown) =>
    typeof value === 'string' ? value.replaceAll(home, script.seat.home) : value,
  );
  const events = new Map<string, string>();
  let time = now - Math.round(script.hoursAgo * HOUR);
  let turns = 0;

  return tidy.map((record, index) => {
    if (record.type !== 'session-update' && !events.has(record.event)) {
      events.set(record.event, `${id}-${events.size + 1}`);
      // A little unevenness, which depends on nothing but the event's number.
      time += (PAUSES[record.type] ?? 1) * 1000 + ((events.size * 2749) % 5000);
    }
    if (record.type === 'prompt' && turns++ > 0) time += (script.hoursBetweenTurns ?? 0) * HOUR;
    if (record.type === 'answer') time += SECONDS_TO_ANSWER * 1000;
    if (record.type === 'session-start') record.info = { ...record.info, ...sampleInfo(script) };
    if (record.type === 'action' && record.opinion?.latencyMs !== undefined) {
      record.opinion.latencyMs = 120 + ((events.size * 37) % 110);
      record.opinion.inputTokens &&= 180 + ((events.size * 13) % 40);
    }
    return { ...record, journal: id, seq: index + 1, time, session: id, event: events.get(record.event) ?? id };
  });
}
