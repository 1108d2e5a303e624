// The one event type, and how records fold into it. Pure, so the browser may import it.
import type { AuditRecord, Opinion, Outcome, RecordedAction, RecordOf, SessionInfo } from '../proxy/audit/schema';
import type { Decision } from '../proxy/policy/action';

export const EVENT_TYPES = [
  'action',
  'tool',
  'prompt',
  'message',
  'thought',
  'plan',
  'notice',
  'session-start',
  'session-end',
] as const;

type Body<Type extends AuditRecord['type']> = Omit<
  RecordOf<Type>,
  'v' | 'journal' | 'seq' | 'time' | 'session' | 'event' | 'type'
>;

/** `type` says which of the optional fields it has. A tool call that met a gate is an `action`, and keeps its `tool`. */
export interface AuditEvent
  extends Partial<
    Body<'action'> &
      Body<'answer'> &
      Body<'repeat'> &
      Body<'notice'> &
      Body<'plan'> &
      Body<'turn-end'> &
      Body<'session-end'>
  > {
  id: string;
  /** Its place among all events, in time order. Pages are cut at positions. */
  position: number;
  session: string;
  time: number;
  type: (typeof EVENT_TYPES)[number];
  /** One short line: the command, the path, the start of the text. */
  summary: string;
  kind?: RecordedAction['kind'];
  decision?: Decision;
  rule?: string;
  advisor?: Opinion['outcome'];
  tool?: Body<'tool'>;
  info?: SessionInfo;
}

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
export const POSITIONS_PER_MS = 1000;
/** Later times share its positions, which must stay exact as numbers. */
const LAST_TIME = Date.UTC(2250, 0);

/** The first position of a millisecond. */
export const positionAt = (time: number): number => Math.min(Math.max(time, 0), LAST_TIME) * POSITIONS_PER_MS;
export const hourOf = (position: number): number => Math.floor(position / POSITIONS_PER_MS / HOUR);

const SUMMARY_LENGTH = 200;
const OUTCOME_GRAVITY: Record<Outcome, number> = { allowed: 0, pending: 1, prevented: 2, observed: 3 };
const DECISION_GRAVITY: Record<Decision, number> = { allow: 0, ask: 1, deny: 2 };

type Judged = Body<'action'> & { time: number };

/** By time across journals, but always by sequence within one, even if its clock stepped back. */
function inOrder(records: AuditRecord[]): AuditRecord[] {
  if (records.length < 2) return records;
  const clocks = new Map<string, number>();
  return records
    .toSorted((a, b) => (a.journal === b.journal ? a.seq - b.seq : a.journal < b.journal ? -1 : 1))
    .map((record) => {
      const time = Math.max(record.time, clocks.get(record.journal) ?? 0);
      clocks.set(record.journal, time);
      return { record, time };
    })
    .sort((a, b) => a.time - b.time)
    .map(({ record }) => record);
}

/** Between equals, a gate that met the action knows more than the agent's report, and a rule more than none. */
function gravity({ outcome, verdict, gate }: Judged): number {
  const detail = (verdict.rule === 'default' ? 0 : 2) + (gate === 'report' ? 0 : 1);
  return OUTCOME_GRAVITY[outcome] * 100 + DECISION_GRAVITY[verdict.decision] * 10 + detail;
}

function settle(actions: Judged[], { answer, askedBy }: Body<'answer'>): void {
  const approved = answer.startsWith('allow');
  for (const action of actions) {
    if (action.outcome === 'pending') {
      action.outcome = approved ? 'allowed' : 'prevented';
      action.layer = askedBy === 'guard' ? 'user' : 'agent';
    } else if (askedBy === 'agent' && !approved && action.outcome !== 'prevented') {
      action.outcome = 'prevented';
      action.layer = 'agent';
    }
  }
}

/** What an action is about, in full: its command, its paths, its address. */
export function subjectOf(action: RecordedAction): string {
  switch (action.kind) {
    case 'command':
      return action.command;
    case 'read':
      return action.path;
    case 'write':
      return action.changes.map(({ path, to }) => (to ? `${path} → ${to}` : path)).join(', ');
    case 'search':
      return `${action.pattern} in ${action.path}`;
    case 'fetch':
      return action.url;
    case 'connect':
      return `${action.host}:${action.port}`;
    case 'tool':
      return action.server ? `${action.server}: ${action.name}` : action.name;
    case 'setting':
      return `${action.setting} ${action.value}`;
  }
}

function describe({ type, action, tool, entries, info, exitCode, signal, text }: AuditEvent): string {
  if (action) return subjectOf(action);
  if (type === 'tool') return tool?.title ?? tool?.toolKind ?? 'Tool call';
  if (entries) return entries.map((entry) => entry.text).join('; ');
  if (info) return `${info.agent ?? 'Session'} started${info.project ? ` in ${info.project}` : ''}`;
  if (type !== 'session-end') return text ?? '';
  return signal ? `Session ended by ${signal}` : `Session ended${exitCode ? ` with exit code ${exitCode}` : ''}`;
}

function summaryOf(event: AuditEvent): string {
  const whole = describe(event).trim();
  const line = whole.slice(0, SUMMARY_LENGTH).replace(/\s*\n\s*/g, ' ');
  return whole.length > SUMMARY_LENGTH ? `${line.replace(/[\ud800-\udbff]$/, '')}…` : line;
}

/** Folds one event's records, which may come in any order. `closedAt` is when its session last ended. */
export function foldEvent(records: AuditRecord[], position: number, closedAt: number | null): AuditEvent {
  const ordered = inOrder(records);
  const { event: id, session, time } = ordered[0] as AuditRecord;
  const event: AuditEvent = { id, position, session, time, type: 'tool', summary: '' };
  const actions: Judged[] = [];
  for (const record of ordered) {
    switch (record.type) {
      case 'prompt':
      case 'message':
      case 'thought':
        event.type = record.type;
        event.text = (event.text ?? '') + record.text;
        break;
      case 'action':
        actions.push({ ...record });
        break;
      case 'answer':
        settle(actions, record);
        // That the guard asked matters more than the agent's own prompt, unless that one stopped the action.
        if (record.askedBy === 'agent' && event.askedBy === 'guard' && record.answer.startsWith('allow')) break;
        event.answer = record.answer;
        event.askedBy = record.askedBy;
        break;
      case 'repeat':
        event.count = Math.max(event.count ?? 0, record.count);
        break;
      case 'turn-end':
        event.type = 'prompt';
        event.stopReason = record.stopReason;
        break;
      case 'session-update':
        break;
      case 'tool':
        event.tool = {
          title: record.title ?? event.tool?.title,
          toolKind: record.toolKind ?? event.tool?.toolKind,
          status: record.status ?? event.tool?.status,
          input: record.input ?? event.tool?.input,
          output: record.output ?? event.tool?.output,
        };
        break;
      default: {
        const { v, journal, seq, time, session, event: _, ...body } = record;
        Object.assign(event, body);
      }
    }
  }
  for (const action of actions) {
    if (action.outcome === 'pending' && closedAt !== null && closedAt >= action.time) action.outcome = 'prevented';
  }
  if (actions.length > 0) {
    const gravest = actions.reduce((kept, next) => (gravity(next) >= gravity(kept) ? next : kept));
    const { action, verdict, gate, layer, outcome, effects } = gravest;
    const opinion = gravest.opinion ?? actions.find((each) => each.opinion)?.opinion;
    const { decision, rule } = verdict;
    const headline = {
      type: 'action',
      kind: action.kind,
      decision,
      rule,
      outcome,
      layer,
      gate,
      advisor: opinion?.outcome,
    };
    Object.assign(event, headline, { action, verdict, effects, opinion });
  }
  event.summary = summaryOf(event);
  return event;
}
