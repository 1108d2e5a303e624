// Follows the traffic between one IDE and one agent, and turns it into entries. It does no I/O, so that live
// traffic and imported logs are understood alike.
import { blocksText } from './content';
import { type Fields, fieldsOf, isResponse, type Message, type Side, textOf, textsOf } from './message';
import { Output } from './output';
import { secretsInTransit } from './secrets-in-transit';
import type { Session } from './session';
import { Sessions, type SessionsOptions } from './sessions';
import { applyContentUpdate, outputEntry, settingsIn, type UpdateSink } from './updates';

export interface ConversationOptions extends SessionsOptions {
  /** Is told of values that must appear in no record. */
  conceal(value: string, name: string): void;
}

/** A request of the IDE's that the agent has yet to answer. */
interface Request {
  method: unknown;
  params: Fields;
  /** The session that it has opened ahead of its answer. */
  opened?: Session;
  /** A prompt's event. */
  turn?: string;
}

/** Shorter ids, such as `session-1`, come again in unrelated launches. */
export const UNIQUE_ID_LENGTH = 16;

const makesSession = ({ method }: Request): boolean => method === 'session/new' || method === 'session/fork';

export class Conversation extends Sessions {
  /** The negotiated protocol version. */
  protocol = 1;
  clientCapabilities: Fields = {};
  private readonly requests = new Map<unknown, Request>();
  /** The parameters of the agent's `terminal/output` requests, by id. */
  private readonly outputRequests = new Map<unknown, Fields>();
  private readonly sink: UpdateSink;

  constructor(private readonly options: ConversationOptions) {
    super(options);
    this.sink = {
      emit: options.emit,
      newId: options.newId,
      callChanged: (session, call) => {
        for (const listener of this.listeners) listener.callChanged?.(session, call);
      },
    };
  }

  /** The session that the agent means. An id that it made up gets it no new roots. */
  sessionOf(acpId: unknown): Session {
    const known = this.byAcpId.get(acpId);
    if (known) return known;
    const { sessions } = this;
    if (typeof acpId !== 'string' || sessions.some(({ turn }) => turn)) return this.current;
    return this.openAhead(acpId) ?? sessions.at(-1) ?? this.open(acpId, {});
  }

  observe(from: Side, message: Message): void {
    const params = fieldsOf(message.params);
    if (!isResponse(message)) {
      if (from === 'client') this.onClientMessage(message, params);
      else this.onAgentMessage(message, params);
    } else if (from === 'client') this.onClientResponse(message);
    else this.onAgentResponse(message);
  }

  private onClientMessage(message: Message, params: Fields): void {
    for (const [name, value] of secretsInTransit(message)) this.options.conceal(value, name);
    const request: Request = { method: message.method, params };
    if (message.id !== undefined) this.requests.set(message.id, request);
    const known = this.byAcpId.get(params.sessionId);
    const isOpen = known !== undefined && !known.ended;
    switch (message.method) {
      case 'initialize':
        this.clientCapabilities = fieldsOf(params.clientCapabilities ?? params.capabilities);
        this.info.ide = labelOf(params.clientInfo ?? params.info) ?? this.info.ide;
        break;
      case 'session/load':
      case 'session/resume': {
        const session = this.open(String(params.sessionId), params);
        session.replaying = message.method === 'session/load' || !!params.replayFrom;
        if (!isOpen) request.opened = session;
        break;
      }
      case 'session/prompt': {
        const acpId = String(params.sessionId);
        const session = isOpen ? known : (this.openAhead(acpId) ?? this.open(acpId, { cwd: known?.cwd }));
        request.turn = this.startTurn(session, blocksText(params.prompt, '\n'));
        break;
      }
      case 'session/cancel':
      case 'session/close':
        this.cancel(known);
        break;
      case '$/cancel_request': {
        const withdrawn = this.requests.get(params.requestId);
        if (withdrawn?.turn) this.cancel(this.byAcpId.get(withdrawn.params.sessionId));
      }
    }
  }

  /** Opens a session that is still being asked for. An agent may start work in it, or a script prompt it, before then. */
  private openAhead(acpId: string): Session | undefined {
    const request = [...this.requests.values()].find((each) => makesSession(each) && !each.opened);
    if (request) request.opened = this.open(acpId, request.params);
    return request?.opened;
  }

  private onAgentResponse(response: Message): void {
    const request = this.requests.get(response.id);
    if (!request) return;
    this.requests.delete(response.id);
    const { method, params, opened, turn } = request;
    const result = fieldsOf(response.result);
    const session = this.byAcpId.get(params.sessionId);
    const failed = response.error != null;
    if (turn) {
      // In v2 the response only accepts the prompt, and the turn ends when the agent goes idle.
      if (session && (failed || this.protocol < 2)) this.endTurn(session, turn, textOf(result.stopReason) ?? 'error');
    } else if (failed) {
      if (opened) this.close(opened);
      else if (session && method === 'session/load') session.replaying = false;
    } else if (method === 'initialize') {
      if (typeof result.protocolVersion === 'number') this.protocol = result.protocolVersion;
      this.info.protocol = this.protocol;
      this.info.agentVersion = labelOf(result.agentInfo ?? result.info);
    } else if (makesSession(request)) {
      if (opened && opened.info.acpId === result.sessionId) this.update(opened, settingsIn(result));
      else if (typeof result.sessionId === 'string') this.open(result.sessionId, params, settingsIn(result));
    } else if (session && (method === 'session/close' || method === 'session/delete')) this.close(session);
    else if (session) {
      const { mode, model } = settingsIn(result);
      const title = method === 'session/set_title' ? textOf(result.title) : undefined;
      this.update(session, { mode: mode ?? textOf(params.modeId), model: model ?? textOf(params.modelId), title });
    }
  }

  private onAgentMessage({ id, method }: Message, params: Fields): void {
    if (method === 'session/update') this.onUpdate(params.sessionId, fieldsOf(params.update));
    else if (method === 'terminal/output') this.outputRequests.set(id, params);
    else if (method === 'terminal/release') {
      const session = this.sessionOf(params.sessionId);
      const left = session.terminals.release(String(params.terminalId));
      if (left) this.options.emit(outputEntry(session, ...left));
    }
  }

  private onClientResponse({ id, result }: Message): void {
    const params = this.outputRequests.get(id);
    if (!params) return;
    this.outputRequests.delete(id);
    const output = new Output();
    output.append(textOf(fieldsOf(result).output) ?? '');
    if (output.text) this.sessionOf(params.sessionId).terminals.set(String(params.terminalId), output);
  }

  private onUpdate(sessionId: unknown, update: Fields): void {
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
        if (session && update.state === 'idle') this.endTurns(session, textOf(update.stopReason) ?? 'end_turn');
        // Work that the agent takes up by itself is not what the user cancelled.
        else if (session && !session.turn && !session.ended && update.state === 'running') session.cancelled = false;
        break;
      default: {
        const target = own ?? this.sessionOf(sessionId);
        if (!target.replaying) applyContentUpdate(target, update, this.sink);
      }
    }
  }
}

function labelOf(implementation: unknown): string | undefined {
  const { title, name, version } = fieldsOf(implementation);
  return textsOf([title ?? name, version]).join(' ') || undefined;
}
