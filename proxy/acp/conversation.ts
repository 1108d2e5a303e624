// Follows the traffic between one IDE and one agent, and turns it into entries. It does no I/O, so that live
// traffic and imported logs are understood alike.
import type { Entry, SessionInfo } from '../audit/schema';
import { blocksText } from './content';
import { type Fields, fieldsOf, isResponse, listOf, type Message, type Side, textOf, textsOf } from './message';
import { secretsInTransit } from './secrets-in-transit';
import { Session } from './session';
import type { TrackedCall } from './tracked-call';
import { applyContentUpdate, settingsIn, type UpdateSink } from './updates';

export interface ConversationOptions {
  /** What all its sessions have in common. */
  info: SessionInfo;
  /** The folder of a session that names none. */
  launchFolder: string;
  emit(entry: Entry): void;
  /** Is told of values that must appear in no record. */
  conceal(value: string, name: string): void;
  newId(): string;
  /** The id in records for the agent's session id. */
  sessionId(acpId: string, cwd: string): string;
  /** What else is known of a session that is about to be recorded. */
  describe?(session: Session): SessionInfo;
}

export interface Listener {
  sessionStarted?(session: Session): void;
  turnStarted?(session: Session): void;
  cancelled?(session: Session): void;
  turnEnded?(session: Session): void;
  /** The agent has told more of a tool call, perhaps that it is done. */
  callChanged?(session: Session, call: TrackedCall): void;
}

/** Shorter ids, such as `session-1`, come again in unrelated launches. */
export const UNIQUE_ID_LENGTH = 16;

export class Conversation {
  /** The negotiated protocol version. */
  protocol = 1;
  clientCapabilities: Fields = {};
  /** What each new session starts with. */
  readonly info: SessionInfo;
  /** By the agent's id. A subagent's id leads to its parent. */
  private readonly byAcpId = new Map<unknown, Session>();
  private latest: Session | undefined;
  private outside: Session | undefined;
  private readonly requests = new Map<unknown, Message>();
  private readonly listeners: Listener[] = [];
  private readonly sink: UpdateSink;

  constructor(private readonly options: ConversationOptions) {
    this.info = { ...options.info };
    this.sink = {
      emit: options.emit,
      newId: options.newId,
      callChanged: (session, call) => {
        for (const listener of this.listeners) listener.callChanged?.(session, call);
      },
    };
  }

  listen(listener: Listener): void {
    this.listeners.push(listener);
  }

  get sessions(): Session[] {
    return [...new Set(this.byAcpId.values())];
  }

  /** The session most recently opened or prompted. Before there is one, a session for the launch itself. */
  get current(): Session {
    if (this.latest) return this.latest;
    this.outside ??= this.start(undefined, {});
    return this.outside;
  }

  /** The session that the agent means. An id that it made up gets it no new roots. */
  sessionOf(acpId: unknown): Session {
    return this.byAcpId.get(acpId) ?? this.latest ?? (typeof acpId === 'string' ? this.open(acpId, {}) : this.current);
  }

  observe(from: Side, message: Message): void {
    if (isResponse(message)) {
      const request = from === 'agent' ? this.requests.get(message.id) : undefined;
      if (!request) return;
      this.requests.delete(message.id);
      this.onResponse(request, message);
    } else if (from === 'client') this.onClientMessage(message);
    else if (message.method === 'session/update') this.onUpdate(fieldsOf(message.params));
  }

  /** Records what has changed about a session. */
  update(session: Session, info: SessionInfo): void {
    const changed = Object.entries(info).filter(
      ([key, value]) => value !== undefined && value !== session.info[key as keyof SessionInfo],
    );
    if (changed.length === 0) return;
    const changes: SessionInfo = Object.fromEntries(changed);
    Object.assign(session.info, changes);
    this.options.emit({ type: 'session-update', session: session.id, event: this.options.newId(), info: changes });
  }

  notice(session: Session, code: string, text: string): void {
    this.options.emit({
      type: 'notice',
      session: session.id,
      event: this.options.newId(),
      code,
      level: 'warning',
      text,
    });
  }

  /** The agent has gone. */
  end(exit: { exitCode?: number; signal?: string } = {}): void {
    for (const session of [...this.sessions, ...(this.outside ? [this.outside] : [])]) this.close(session, exit);
  }

  private onClientMessage(message: Message): void {
    const params = fieldsOf(message.params);
    for (const [name, value] of secretsInTransit(message)) this.options.conceal(value, name);
    if (message.id !== undefined) this.requests.set(message.id, message);
    switch (message.method) {
      case 'initialize':
        this.clientCapabilities = fieldsOf(params.clientCapabilities ?? params.capabilities);
        this.info.ide = labelOf(params.clientInfo ?? params.info) ?? this.info.ide;
        break;
      case 'session/load':
      case 'session/resume':
        this.open(String(params.sessionId), params).replaying =
          message.method === 'session/load' || !!params.replayFrom;
        break;
      case 'session/prompt':
        this.startTurn(this.byAcpId.get(params.sessionId) ?? this.open(String(params.sessionId), {}), params.prompt);
        break;
      case 'session/cancel':
      case 'session/close':
        this.cancel(this.byAcpId.get(params.sessionId));
        break;
      case '$/cancel_request': {
        const request = this.requests.get(params.requestId);
        if (request?.method === 'session/prompt') this.cancel(this.byAcpId.get(fieldsOf(request.params).sessionId));
      }
    }
  }

  private onResponse(request: Message, response: Message): void {
    const params = fieldsOf(request.params);
    const result = fieldsOf(response.result);
    const session = this.byAcpId.get(params.sessionId);
    const failed = response.result === undefined;
    if (request.method === 'session/prompt') {
      // In v2 the response only accepts the prompt, and the turn ends when the agent goes idle.
      if (session && (failed || this.protocol < 2)) this.endTurn(session, textOf(result.stopReason) ?? 'error');
    } else if (failed) return;
    else if (request.method === 'initialize') {
      if (typeof result.protocolVersion === 'number') this.protocol = result.protocolVersion;
      this.info.protocol = this.protocol;
      this.info.agentVersion = labelOf(result.agentInfo ?? result.info);
    } else if (request.method === 'session/new' || request.method === 'session/fork') {
      if (typeof result.sessionId === 'string') this.open(result.sessionId, params, settingsIn(result));
    } else if (session && request.method === 'session/close') this.close(session, {});
    else if (session) {
      const { mode, model } = settingsIn(result);
      const title = request.method === 'session/set_title' ? textOf(result.title) : undefined;
      this.update(session, { mode: mode ?? textOf(params.modeId), model: model ?? textOf(params.modelId), title });
    }
  }

  private onUpdate({ sessionId, update: value }: Fields): void {
    const update = fieldsOf(value);
    const own = this.byAcpId.get(sessionId);
    // A subagent's title, mode and state are not its parent's.
    const session = own?.info.acpId === sessionId ? own : undefined;
    switch (update.sessionUpdate) {
      case 'available_commands_update':
      case 'usage_update':
        break;
      case 'subagent_update':
        if (own && !this.byAcpId.has(update.sessionId)) this.byAcpId.set(update.sessionId, own);
        break;
      case 'session_info_update':
        if (session) this.update(session, { title: textOf(update.title) });
        break;
      case 'current_mode_update':
      case 'config_option_update':
        if (session) this.update(session, settingsIn(update));
        break;
      case 'replay_complete':
        if (session) session.replaying = false;
        break;
      case 'state_update':
        if (session && update.state === 'idle') this.endTurn(session, textOf(update.stopReason) ?? 'end_turn');
        break;
      default: {
        const target = own ?? this.sessionOf(sessionId);
        if (!target.replaying) applyContentUpdate(target, update, this.sink);
      }
    }
  }

  private open(acpId: string, params: Fields, settings: SessionInfo = {}): Session {
    const previous = this.byAcpId.get(acpId);
    if (previous) this.close(previous, {});
    const session = this.start(acpId, params, settings);
    this.byAcpId.set(acpId, session);
    this.latest = session;
    for (const listener of this.listeners) listener.sessionStarted?.(session);
    return session;
  }

  private start(acpId: string | undefined, params: Fields, settings: SessionInfo = {}): Session {
    const { options } = this;
    const cwd = textOf(params.cwd) ?? options.launchFolder;
    const mcpServers = listOf(params.mcpServers).flatMap((server) => textOf(fieldsOf(server).name) ?? []);
    const session = new Session(
      acpId === undefined ? options.newId() : options.sessionId(acpId, cwd),
      [cwd, ...textsOf(params.additionalDirectories)],
      { ...this.info, ...settings, acpId, project: cwd, mcpServers },
      options.newId,
    );
    Object.assign(session.info, options.describe?.(session));
    options.emit({ type: 'session-start', session: session.id, event: options.newId(), info: { ...session.info } });
    return session;
  }

  private close(session: Session, exit: { exitCode?: number; signal?: string }): void {
    this.endTurn(session, 'interrupted');
    this.cancel(session);
    for (const [acpId, each] of this.byAcpId) if (each === session) this.byAcpId.delete(acpId);
    if (this.latest === session) this.latest = this.sessions.at(-1);
    this.options.emit({ type: 'session-end', session: session.id, event: this.options.newId(), ...exit });
  }

  private startTurn(session: Session, prompt: unknown): void {
    this.latest = session;
    session.turn = this.options.newId();
    session.stream = session.plan = undefined;
    // Some v1 agents are still replaying when they answer `session/load`, so only a prompt ends the replay.
    session.cancelled = session.replaying = false;
    this.options.emit({ type: 'prompt', session: session.id, event: session.turn, text: blocksText(prompt, '\n') });
    for (const listener of this.listeners) listener.turnStarted?.(session);
  }

  private cancel(session: Session | undefined): void {
    if (!session) return;
    session.cancelled = true;
    for (const listener of this.listeners) listener.cancelled?.(session);
  }

  private endTurn(session: Session, stopReason: string): void {
    const event = session.turn;
    if (event === undefined) return;
    session.turn = session.stream = undefined;
    for (const listener of this.listeners) listener.turnEnded?.(session);
    session.terminals.clear();
    this.options.emit({ type: 'turn-end', session: session.id, event, stopReason });
  }
}

function labelOf(implementation: unknown): string | undefined {
  const { title, name, version } = fieldsOf(implementation);
  return textsOf([title ?? name, version]).join(' ') || undefined;
}
