// The sessions on one connection: their beginnings, turns and ends, each told to the record and to the listeners.
import type { Entry, SessionInfo } from '../audit/schema';
import { type Fields, fieldsOf, listOf, textOf, textsOf } from './message';
import { Session } from './session';
import type { TrackedCall } from './tracked-call';
import { outputEntry } from './updates';

export interface SessionsOptions {
  /** What all the sessions have in common. */
  info: SessionInfo;
  /** The folder of a session that names none. */
  launchFolder: string;
  emit(entry: Entry): void;
  newId(): string;
  /** The id in records for the agent's session id. */
  sessionId(acpId: string, cwd: string): string;
  /** What else is known of a session that is about to be recorded. */
  describe?(session: Session): SessionInfo;
}

export interface Listener {
  turnStarted?(session: Session): void;
  cancelled?(session: Session): void;
  /** Also comes as a session ends, for what the agent did outside a turn. */
  turnEnded?(session: Session): void;
  sessionEnding?(session: Session): void;
  /** The agent has told more of a tool call, perhaps that it is done. */
  callChanged?(session: Session, call: TrackedCall): void;
}

type Exit = Pick<Extract<Entry, { type: 'session-end' }>, 'exitCode' | 'signal'>;

export class Sessions {
  /** What each new session starts with. */
  readonly info: SessionInfo;
  /** By the agent's id. A subagent's id leads to its parent. */
  protected readonly byAcpId = new Map<unknown, Session>();
  protected readonly listeners: Listener[] = [];
  /** Those that have not ended, the one last opened or prompted at the end. */
  private readonly live = new Set<Session>();
  private outside: Session | undefined;

  constructor(private readonly setup: SessionsOptions) {
    this.info = { ...setup.info };
  }

  listen(listener: Listener): void {
    this.listeners.push(listener);
  }

  get sessions(): Session[] {
    return [...this.live];
  }

  /** The session that the agent is most likely at work in. Before there is one, a session for the launch itself. */
  get current(): Session {
    const { sessions } = this;
    const likeliest = sessions.findLast(({ turn }) => turn) ?? sessions.at(-1);
    if (likeliest) return likeliest;
    this.outside ??= this.start(undefined, {});
    return this.outside;
  }

  /** Records what has changed about a session. */
  update(session: Session, info: SessionInfo): void {
    const changed = Object.entries(info).filter(
      ([key, value]) => value !== undefined && value !== session.info[key as keyof SessionInfo],
    );
    if (changed.length === 0) return;
    const changes: SessionInfo = Object.fromEntries(changed);
    Object.assign(session.info, changes);
    this.setup.emit({ type: 'session-update', session: session.id, event: this.setup.newId(), info: changes });
  }

  notice(session: Session, code: string, text: string): void {
    this.setup.emit({ type: 'notice', session: session.id, event: this.setup.newId(), code, level: 'warning', text });
  }

  /** Calls off all that waits for the user or the advisor. */
  cancelAll(): void {
    for (const session of this.everySession()) this.cancel(session);
  }

  /** The agent has gone. */
  end(exit: Exit = {}): void {
    for (const session of this.everySession()) this.close(session, exit);
  }

  protected open(acpId: string, params: Fields, settings: SessionInfo = {}): Session {
    const previous = this.byAcpId.get(acpId);
    if (previous) this.close(previous);
    const session = this.start(acpId, params, settings);
    this.byAcpId.set(acpId, session);
    this.live.add(session);
    return session;
  }

  /** Its id still leads to it, since an agent may have last words. */
  protected close(session: Session, exit: Exit = {}): void {
    if (session.ended) return;
    this.endTurns(session, 'interrupted');
    this.cancel(session);
    for (const listener of this.listeners) listener.sessionEnding?.(session);
    session.ended = true;
    session.calls.clear();
    session.retireCalls();
    this.live.delete(session);
    this.setup.emit({ type: 'session-end', session: session.id, event: this.setup.newId(), ...exit });
  }

  /** Gives the prompt's event. */
  protected startTurn(session: Session, text: string): string {
    this.live.delete(session);
    this.live.add(session);
    if (!session.turn) session.retireCalls();
    const event = this.setup.newId();
    session.turns.push(event);
    session.stream = session.plan = undefined;
    // Some v1 agents are still replaying when they answer `session/load`, so only a prompt ends the replay.
    session.cancelled = session.replaying = false;
    this.setup.emit({ type: 'prompt', session: session.id, event, text });
    for (const listener of this.listeners) listener.turnStarted?.(session);
    return event;
  }

  protected cancel(session: Session | undefined): void {
    if (!session) return;
    session.cancelled = true;
    for (const listener of this.listeners) listener.cancelled?.(session);
  }

  protected endTurn(session: Session, event: string, stopReason: string): void {
    const index = session.turns.indexOf(event);
    if (index === -1) return;
    session.turns.splice(index, 1);
    // A later prompt that the agent turns down ends nothing of the work in hand.
    if (index === 0) this.finishWork(session);
    this.setup.emit({ type: 'turn-end', session: session.id, event, stopReason });
  }

  protected endTurns(session: Session, stopReason: string): void {
    if (!session.turn) this.finishWork(session);
    for (const event of [...session.turns]) this.endTurn(session, event, stopReason);
  }

  private finishWork(session: Session): void {
    session.stream = undefined;
    for (const listener of this.listeners) listener.turnEnded?.(session);
    for (const [call, output] of session.terminals.takeRest()) this.setup.emit(outputEntry(session, call, output));
  }

  private everySession(): Session[] {
    return [...this.live, ...(this.outside ? [this.outside] : [])];
  }

  private start(acpId: string | undefined, params: Fields, settings: SessionInfo = {}): Session {
    const { setup } = this;
    const cwd = textOf(params.cwd) ?? setup.launchFolder;
    const mcpServers = listOf(params.mcpServers).flatMap((server) => textOf(fieldsOf(server).name) ?? []);
    const session = new Session(
      acpId === undefined ? setup.newId() : setup.sessionId(acpId, cwd),
      [cwd, ...textsOf(params.additionalDirectories)],
      { ...this.info, ...settings, acpId, project: cwd, mcpServers },
      setup.newId,
    );
    Object.assign(session.info, setup.describe?.(session));
    setup.emit({ type: 'session-start', session: session.id, event: setup.newId(), info: { ...session.info } });
    return session;
  }
}
