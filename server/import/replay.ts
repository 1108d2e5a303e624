// One logged session, put through the session model and the judge as if it were live. Nothing is stopped,
// and this machine's disk is never asked: the session ran elsewhere, or long ago.
import { Conversation } from '../../proxy/acp/conversation';
import { fieldsOf, isRequest, isResponse, type Message, textOf } from '../../proxy/acp/message';
import { placeOf } from '../../proxy/acp/placement';
import { Reports } from '../../proxy/acp/reports';
import { answerIn, GATED_METHODS, requested } from '../../proxy/acp/requests';
import type { Session } from '../../proxy/acp/session';
import { type ActionEntry, actionEntry, type TrackedCall } from '../../proxy/acp/tracked-call';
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
  private readonly asked = new Map<unknown, { request: Message; session: Session; call: TrackedCall }>();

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
    } else if (isRequest(message) && GATED_METHODS.has(message.method)) this.onRequest(message);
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
    const attempt = { session, ...requested(request, session, unreadable) };
    const { gate, action } = attempt;
    const judgement = this.judge(action);
    const passes = judgement.verdict.decision === 'allow';
    const { settled, call = settled?.call ?? session.newUnreportedCall() } = placeOf(attempt, passes);
    this.asked.set(request.id, { request, session, call });
    if (settled) return;

    const { event } = call;
    const entry: ActionEntry = {
      ...actionEntry(session, event, gate, action, judgement),
      outcome: passes ? 'allowed' : 'observed',
    };
    this.options.emit(entry);
    call.noteJudgement(judgement);
    call.judged = { entry, gates: new Set([gate]), ruling: { allowed: true, reason: '', event, call, judgement } };
  }

  private onAnswer(response: Message): void {
    const asked = this.asked.get(response.id);
    if (!asked) return;
    this.asked.delete(response.id);
    const { request, session, call } = asked;
    const terminalId = textOf(fieldsOf(response.result).terminalId);
    if (terminalId !== undefined) session.terminals.open(terminalId, call);
    if (request.method !== 'session/request_permission') return;
    const answer = answerIn(request, response);
    this.options.emit({ type: 'answer', session: session.id, event: call.event, answer, askedBy: 'agent' });
  }
}
