// What is known of a session, and how records change it.
import type { AuditRecord, SessionInfo } from '../proxy/audit/schema';
import type { sessions } from './schema/events';

export type SessionRow = typeof sessions.$inferSelect;

/** Sessions with this prefix hold what people did on the server itself. */
export const SERVER_SESSION = 'server:';

const TITLE_LENGTH = 120;

/** ACP alone shows only what the agent chooses to ask about. */
function coverageOf({ coverage, source }: SessionInfo): SessionRow['coverage'] {
  if (!coverage || source === 'import' || source === 'exec') return null;
  return coverage.hook === 'active' || (coverage.hook === 'none' && coverage.sandbox !== 'off') ? 'strong' : 'weak';
}

function mergeInfo(session: SessionRow, update: SessionInfo, time: number): void {
  for (const [key, value] of Object.entries(update)) {
    if (value === undefined || time < (session.infoTimes[key] ?? 0)) continue;
    Object.assign(session.info, { [key]: value });
    session.infoTimes[key] = time;
  }
  const { info } = session;
  for (const key of ['acpId', 'title', 'person', 'host', 'project', 'agent', 'ide', 'model'] as const) {
    session[key] = info[key] ?? session[key];
  }
  session.source = session.key.startsWith(SERVER_SESSION) ? 'server' : (info.source ?? null);
  session.coverage = coverageOf(info);
}

/** Applies a record to its session. Records may come in any order. */
export function foldSession(session: SessionRow, record: AuditRecord): void {
  const { time } = record;
  session.startedAt = Math.min(session.startedAt, time);
  session.lastAt = Math.max(session.lastAt, time);
  if (record.type === 'session-start' || record.type === 'session-update') mergeInfo(session, record.info, time);
  if (record.type === 'session-start' && time >= (session.openedAt ?? 0)) {
    session.openedAt = time;
    session.journal = record.journal;
  }
  if (record.type === 'session-end') session.closedAt = Math.max(session.closedAt ?? 0, time);
  // The first prompt names a session that the agent gave no title.
  if (record.type === 'prompt' && !session.info.title && time < (session.infoTimes.prompt ?? Infinity)) {
    session.title = record.text.trim().slice(0, TITLE_LENGTH).split('\n', 1)[0] || session.title;
    session.infoTimes.prompt = time;
  }
}
