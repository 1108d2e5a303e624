// The protocol's gates: each turns a request into an action, and the guard's ruling into a reply.
import type { Ruling } from '../guard/attempt';
import type { Guard } from '../guard/guard';
import type { Handling, Interceptor, Passage } from '../relay/interceptor';
import type { Conversation } from './conversation';
import { failure, fieldsOf, listOf, type Message, textOf } from './message';
import { answerIn, choose, GATED_METHODS, type ReadFile, type Requested, requested } from './requests';
import type { Session } from './session';
import type { Listener } from './sessions';
import { oneLine, summarise } from './wording';

/** How an agent treats permission requests, where it differs from the usual. */
export interface Habits {
  /** The guard forced this request, and the user's mode would not have shown it. */
  isForced?(session: Session, request: Requested): boolean;
  /**
   * What "always allow" grants for this request, if the proxy is to remember that itself. A later request
   * passes when each of its grants was given. With undefined, the agent gets the user's answer as it is.
   */
  grantsOf?(session: Session, request: Requested, ruling: Ruling): string[] | undefined;
}

interface Forwarded {
  session: Session;
  request: Requested;
  ruling: Ruling;
}

const CANCELLED = { outcome: { outcome: 'cancelled' } };
const MAX_UNTOLD = 20;

export class Gates implements Interceptor, Listener {
  habits: Habits = {};
  private readonly forwarded = new Map<unknown, Forwarded>();
  private readonly grants = new WeakMap<Session, Set<string>>();
  /** Refusals whose reason the model has not heard: a permission's answer has no room for one. */
  private readonly untold = new WeakMap<Session, string[]>();

  constructor(
    private readonly guard: Guard,
    private readonly conversation: Conversation,
    private readonly readFile: ReadFile,
  ) {}

  fromAgent = (message: Message, passage: Passage): Handling | Promise<Handling> => {
    if (!GATED_METHODS.has(message.method) || passage.request) return undefined;
    const session = this.conversation.sessionOf(fieldsOf(message.params).sessionId);
    const request = requested(message, session, this.readFile);
    const ruling = this.guard.decide({ session, ...request, signal: passage.signal });
    const handle = (ruled: Ruling): Handling => this.handle(message, { session, request, ruling: ruled });
    return ruling instanceof Promise ? ruling.then(handle) : handle(ruling);
  };

  fromClient = (message: Message, { request }: Passage): Handling => {
    if (request) return this.onAnswer(request, message);
    return message.method === 'session/prompt' ? this.addReasons(message) : undefined;
  };

  /** The agent's own questions that are still open will get no answer. */
  sessionEnding(ending: Session): void {
    for (const [id, { session, request, ruling }] of this.forwarded) {
      if (session !== ending) continue;
      this.forwarded.delete(id);
      if (request.gate === 'permission') this.guard.noteAnswer(session, ruling.event, 'cancelled');
    }
  }

  private handle(message: Message, forwarded: Forwarded): Handling {
    const { session, request, ruling } = forwarded;
    const isPermission = request.gate === 'permission';
    if (ruling.cancelled) return { reply: isPermission ? { result: CANCELLED } : failure('cancelled', ruling.reason) };
    if (!ruling.allowed) {
      if (!isPermission) return { reply: failure('refused', ruling.reason) };
      const { verb, subject } = summarise(request.action, session.cwd);
      const line = `Your attempt to ${verb} ${oneLine(subject)} was refused. ${ruling.reason}`;
      this.untold.set(session, [...(this.untold.get(session) ?? []), line].slice(-MAX_UNTOLD));
      return { reply: { result: choose(message, 'reject_once') ?? CANCELLED } };
    }
    if (isPermission && (ruling.approved || this.isGranted(forwarded) || this.habits.isForced?.(session, request))) {
      const result = choose(message, 'allow_once');
      if (result) return { reply: { result } };
    }
    if (message.id !== undefined) this.forwarded.set(message.id, forwarded);
    return undefined;
  }

  private onAnswer(request: Message, response: Message): Handling {
    const forwarded = this.forwarded.get(response.id);
    if (!forwarded) return undefined;
    this.forwarded.delete(response.id);
    const { session, ruling } = forwarded;
    if (request.method === 'fs/write_text_file') this.guard.settle(session);
    const terminalId = textOf(fieldsOf(response.result).terminalId);
    if (terminalId !== undefined && ruling.call) session.terminals.open(terminalId, ruling.call);
    if (request.method !== 'session/request_permission') return undefined;

    const answer = answerIn(request, response);
    this.guard.noteAnswer(session, ruling.event, answer);
    const grants = answer === 'allow-session' && this.grantsOf(forwarded);
    const once = grants && choose(request, 'allow_once');
    if (!grants || !once) return undefined;
    this.grants.set(session, new Set([...(this.grants.get(session) ?? []), ...grants]));
    return { forward: { ...response, result: { ...fieldsOf(response.result), ...once } } };
  }

  /** An agent that is told "always" stops asking, and without a hook its later calls would pass no gate. */
  private grantsOf({ session, request, ruling }: Forwarded): string[] | undefined {
    // Here the options are modes to switch to, not degrees of consent.
    if (request.call?.state.kind === 'switch_mode') return undefined;
    if (this.habits.grantsOf) return this.habits.grantsOf(session, request, ruling);
    if (session.info.coverage?.hook === 'active') return undefined;
    // Of a request that says so little, the proxy cannot tell what "always" would cover.
    if (request.action.kind === 'tool' && request.action.server === undefined) return undefined;
    const { verb, subject } = summarise(request.action, session.cwd);
    return [request.action.kind === 'write' ? verb : `${verb} ${subject}`];
  }

  private isGranted(forwarded: Forwarded): boolean {
    const given = this.grants.get(forwarded.session);
    const needed = (given && this.grantsOf(forwarded)) ?? [];
    return needed.length > 0 && needed.every((grant) => given?.has(grant));
  }

  private addReasons(message: Message): Handling {
    const params = fieldsOf(message.params);
    const session = this.conversation.sessionOf(params.sessionId);
    const reasons = this.untold.get(session);
    // Text after a slash command would become its argument.
    if (!reasons || /^\/\S+(\s|$)/.test(textOf(fieldsOf(listOf(params.prompt)[0]).text) ?? '')) return undefined;
    this.untold.delete(session);
    const note = { type: 'text', text: `\n\n[acp-guard] ${reasons.join('\n')}` };
    return { forward: { ...message, params: { ...params, prompt: [...listOf(params.prompt), note] } } };
  }
}
