// An IDE logs all its agents in one file, and no line says which process it belongs to. Frames that name a
// session are easy. Request ids collide, so a response is matched by its id, its shape and who was active last.
import { fieldsOf, isRequest, listOf, type Message, type Side, textOf } from '../../proxy/acp/message';
import { keepWithin } from '../../proxy/bounded';

export interface Frame {
  from: Side;
  message: Message;
}

export interface Routed {
  /** The id that the agent gave the session. */
  acpId: string;
  /** Set if a process takes the session on with this frame: the earlier frames that led up to it. */
  opening?: Frame[];
}

interface AgentProcess {
  handshake: Frame[];
  lastId: number;
}

interface Pending extends Frame {
  acpId: string | undefined;
  process: AgentProcess | undefined;
  tick: number;
}

interface Known {
  process: AgentProcess | undefined;
  /** When the session last had a frame, and when its last turn ended or it was loaded again. */
  active: number;
  settled: number;
}

/** A key that the method's result always has, and no other's. */
const RESULT_KEYS: Record<string, string> = {
  initialize: 'protocolVersion',
  'session/new': 'sessionId',
  'session/fork': 'sessionId',
  'session/prompt': 'stopReason',
  'session/request_permission': 'outcome',
  'fs/read_text_file': 'content',
  'terminal/create': 'terminalId',
};
const TELLING_KEYS = Object.values(RESULT_KEYS);
const REOPENS = new Set(['session/load', 'session/resume']);
/** Agents send these before they have answered `session/new`. */
const EARLY_UPDATE = /^(available_commands|current_mode|config_option|usage|session_info)_update$/;

const MAX_PROCESSES = 32;
const MAX_PENDING_IDS = 10_000;
const MAX_RIVALS = 16;

function fits({ message: request }: Pending, response: Message): boolean {
  if (response.error !== undefined) return true;
  const result = fieldsOf(response.result);
  const told = TELLING_KEYS.find((key) => key in result);
  const expected = RESULT_KEYS[request.method ?? ''];
  // In v2 a prompt is only acknowledged.
  if (told !== expected) return told === undefined && request.method === 'session/prompt';
  const { optionId } = fieldsOf(result.outcome);
  const options = listOf(fieldsOf(request.params).options);
  return optionId === undefined || options.some((option) => fieldsOf(option).optionId === optionId);
}

export class Switchboard {
  private readonly processes: AgentProcess[] = [];
  private readonly sessions = new Map<string, Known>();
  /** A subagent's frames belong to the session that started it. */
  private readonly parents = new Map<unknown, string | undefined>();
  private readonly pending = new Map<string, Pending[]>();
  private ticks = 0;

  /** The frame's session; undefined if it concerns none; or why it cannot be placed. */
  route(frame: Frame): Routed | 'unmatched' | 'ambiguous' | undefined {
    const { from, message } = frame;
    this.ticks++;
    if (message.method === undefined || (message.id !== undefined && !isRequest(message))) return this.answer(frame);

    const params = fieldsOf(message.params);
    const named = message.method === 'session/fork' ? undefined : textOf(params.sessionId);
    const acpId = this.parents.get(named) ?? named;
    const update = fieldsOf(params.update);
    if (update.sessionUpdate === 'subagent_update' && !this.sessions.has(String(update.sessionId))) {
      this.parents.set(String(update.sessionId), acpId);
    }
    const reopens = REOPENS.has(message.method);
    const known = acpId === undefined || reopens ? undefined : this.sessions.get(acpId);
    let process = known?.process;
    if (message.id !== undefined) {
      if (from === 'client') process = this.processOf(frame, process);
      this.expect({ ...frame, acpId, process, tick: this.ticks });
    }
    if (acpId === undefined) return undefined;
    if (known) {
      known.active = this.ticks;
      return { acpId };
    }
    if (EARLY_UPDATE.test(textOf(update.sessionUpdate) ?? '')) return undefined;
    this.sessions.set(acpId, { process, active: this.ticks, settled: this.ticks - 1 });
    return { acpId, opening: reopens ? (process?.handshake ?? []) : undefined };
  }

  /** The IDE numbers its requests to each process from 1, so a request follows the one before it. */
  private processOf(frame: Frame, known: AgentProcess | undefined): AgentProcess | undefined {
    const id = Number(frame.message.id);
    if (frame.message.method === 'initialize') {
      if (this.processes.push({ handshake: [frame], lastId: id }) > MAX_PROCESSES) this.processes.shift();
      return this.processes.at(-1);
    }
    const process = known ?? this.processes.findLast(({ lastId }) => lastId === id - 1) ?? this.processes.at(-1);
    if (process) process.lastId = id;
    return process;
  }

  private expect(request: Pending): void {
    const key = `${request.from} ${String(request.message.id)}`;
    this.pending.set(key, [...(this.pending.get(key) ?? []).slice(-MAX_RIVALS), request]);
    keepWithin(MAX_PENDING_IDS, this.pending);
  }

  private answer(response: Frame): Routed | 'unmatched' | 'ambiguous' | undefined {
    const key = `${response.from === 'client' ? 'agent' : 'client'} ${String(response.message.id)}`;
    const waiting = this.pending.get(key) ?? [];
    const knownOf = ({ acpId }: Pending): Known | undefined => this.sessions.get(acpId ?? '');
    const activity = (request: Pending): number => knownOf(request)?.active ?? request.tick;
    const [request, rival] = waiting
      .filter((each) => each.tick > (knownOf(each)?.settled ?? 0) && fits(each, response.message))
      .sort((a, b) => activity(b) - activity(a) || b.tick - a.tick);
    if (!request) return 'unmatched';
    const { method } = request.message;
    // A guess here could show an action as rejected that in fact ran.
    if (rival && rival.acpId !== request.acpId && method === 'session/request_permission') return 'ambiguous';
    waiting.splice(waiting.indexOf(request), 1);
    if (waiting.length === 0) this.pending.delete(key);

    const { process, acpId } = request;
    if (method === 'initialize') process?.handshake.push(response);
    const result = fieldsOf(response.message.result);
    const known = knownOf(request);
    if (known && 'stopReason' in result) known.settled = this.ticks;
    if (acpId !== undefined) return { acpId };
    const opened = textOf(result.sessionId);
    if (opened === undefined) return undefined;
    this.sessions.set(opened, { process, active: this.ticks, settled: this.ticks });
    return { acpId: opened, opening: [...(process?.handshake ?? []), request] };
  }
}
