// One logged session, put through the session model and the judge as if it were live. Nothing is stopped,
// and this machine's disk is never asked: the session ran elsewhere, or long ago.
import { Conversation } from '../../proxy/acp/conversation';
import { fieldsOf, isResponse, type Message, textOf } from '../../proxy/acp/message';
import { Reports } from '../../proxy/acp/reports';
import { answerIn, GATED_METHODS, requested } from '../../proxy/acp/requests';
import { callBehind } from '../../proxy/acp/same-action';
import type { Session } from '../../proxy/acp/session';
import { type ActionEntry, Output } from '../../proxy/acp/tracked-call';
import { KNOWN_AGENTS } from '../../proxy/agents/recognise';
import { conceal } from '../../proxy/audit/redact';
import type { Entry, SessionInfo } from '../../proxy/audit/schema';
import type { Action, Judgement } from '../../proxy/policy/action';
import { judge, type Scope } from '../../proxy/policy/judge';
import type { Policy } from '../../proxy/policy/schema';
import { unknownWorld } from '../../proxy/policy/world';
import type { Frame } from './switchboard';

interface ReplayOptions {
  /** The session's id in records. */
  id: string;
  policy: Policy;
  /** What is known of the session from an earlier part of the log. */
  earlier: SessionInfo | undefined;
  emit(entry: Entry): void;
  newId(): string;
}

/** Stands for the folder of a session whose beginning is not in the log. */
const UNKNOWN_FOLDER = '/(project)';
const UNKNOWN_HOME = '/(home)';
const HOME = /^(?:\/Users|\/home|[a-z]:[\\/]Users|(?=\/root(?:\/|$)))[\\/]([^\\/]+)/i;

const unreadable = (): undefined => undefined;

function platformOf(cwd: string): NodeJS.Platform {
  if (/^[a-z]:[\\/]/i.test(cwd)) return 'win32';
  return cwd.startsWith('/Users/') ? 'darwin' : 'linux';
}

export class Replay {
  private readonly conversation: Conversation;
  private readonly reports: Reports;
  private scope: Scope | undefined;
  /** The agent's requests that the IDE has yet to answer. */
  private readonly asked = new Map<unknown, { request: Message; session: Session; event?: string }>();

  constructor(private readonly options: ReplayOptions) {
    const { id, policy, earlier, emit, newId } = options;
    this.conversation = new Conversation({
      info: { ...earlier, source: 'import', preset: policy.preset },
      launchFolder: earlier?.project ?? UNKNOWN_FOLDER,
      emit,
      conceal,
      newId,
      sessionId: () => id,
      describe: (session) => this.describe(session),
    });
    this.reports = new Reports({ judge: (_session, action) => this.judge(action), readFile: unreadable, emit });
    this.conversation.listen(this.reports);
  }

  get info(): SessionInfo | undefined {
    return this.conversation.sessions[0]?.info;
  }

  /** Throws if the frame is a request that does not say what it asks for. */
  take({ from, message }: Frame): void {
    this.conversation.observe(from, message);
    if (from === 'client') {
      if (isResponse(message)) this.onAnswer(message);
    } else if (message.id !== undefined && !isResponse(message)) this.onRequest(message);
  }

  /** The log ends here, though the session may not: calls that are still running are judged as they stand. */
  pause(): void {
    for (const session of this.conversation.sessions) this.reports.turnEnded(session);
  }

  /** A log has no launch command and no account, so these come from what the agent says and from the path. */
  private describe({ cwd, folders, info }: Session): SessionInfo {
    const [home, person] = HOME.exec(cwd) ?? [];
    const name = info.agentVersion?.replace(/ v?\d\S*$/, '');
    const agent = KNOWN_AGENTS.find(({ kind }) => name?.toLowerCase().includes(kind))?.kind ?? name;
    const world = unknownWorld({ home: home ?? UNKNOWN_HOME, platform: platformOf(cwd) });
    this.scope = { policy: this.options.policy, cwd, roots: folders, context: 'user', world };
    return cwd === UNKNOWN_FOLDER ? { agent, project: undefined } : { agent, home, person, roots: folders };
  }

  private judge(action: Action): Judgement {
    const scope = this.scope as Scope;
    const judgement = judge(action, scope);
    const { verdict } = judgement;
    const needsRoots = scope.cwd === UNKNOWN_FOLDER && verdict.decision !== 'allow' && !verdict.locked;
    return needsRoots ? { ...judgement, verdict: { ...verdict, unknown: true } } : judgement;
  }

  private onRequest(request: Message): void {
    const session = this.conversation.sessionOf(fieldsOf(request.params).sessionId);
    const event = GATED_METHODS.has(request.method) ? this.record(request, session) : undefined;
    this.asked.set(request.id, { request, session, event });
  }

  private record(request: Message, session: Session): string {
    const { gate, action, call: named } = requested(request, session, unreadable);
    const judgement = this.judge(action);
    const { verdict, effects } = judgement;
    const passes = verdict.decision === 'allow';
    let call = named ?? (gate === 'permission' ? undefined : callBehind(action, session));
    const earlier = call?.judged;
    if (earlier) {
      // An edit reads its file first. A gate that has been passed already is seeing a second action.
      const isPart = action.kind === 'read' && earlier.entry.action.kind === 'write';
      if (isPart && passes) return earlier.entry.event;
      if (isPart || (earlier.gates.has(gate) && earlier.entry.action.kind !== 'read')) call = undefined;
    }
    const event = call?.event ?? this.options.newId();
    const outcome = passes ? 'allowed' : 'observed';
    const judged = { gate, action, verdict, effects, layer: 'rule', outcome } as const;
    const entry: ActionEntry = { type: 'action', session: session.id, event, ...judged };
    this.options.emit(entry);
    if (call) {
      call.noteJudgement(judgement);
      call.judged = { entry, gates: new Set([gate]), ruling: { allowed: true, reason: '', event, judgement } };
    }
    return event;
  }

  private onAnswer(response: Message): void {
    const asked = this.asked.get(response.id);
    if (!asked) return;
    this.asked.delete(response.id);
    const { request, session, event } = asked;
    if (request.method === 'session/request_permission' && event) {
      const answer = answerIn(request, response);
      this.options.emit({ type: 'answer', session: session.id, event, answer, askedBy: 'agent' });
    } else if (request.method === 'terminal/output') {
      const output = new Output();
      output.append(textOf(fieldsOf(response.result).output) ?? '');
      session.terminals.set(String(fieldsOf(request.params).terminalId), output);
    }
  }
}
