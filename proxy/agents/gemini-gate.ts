// Under the guard's policy Gemini asks permission for everything. This keeps from the user what they would not have seen.
import { type Fields, fieldsOf, type Message, textOf } from '../acp/message';
import { choose, type Requested } from '../acp/requests';
import type { Session } from '../acp/session';
import { type ActionEntry, actionEntry } from '../acp/tracked-call';
import type { Running } from '../extension';
import type { Action, Decision } from '../policy/action';
import type { Handling, Passage } from '../relay/interceptor';
import { type HookLink, OPENING_METHODS, type ToolCall } from './agent';
import { gemini } from './gemini';
import { grantsOf, type Setup, withoutGuard } from './gemini-modes';
import { joinEarlyReads } from './gemini-reads';
import { loadRules } from './gemini-rules';
import { actionOf } from './tool-call';

const MODE_NOTE = '[MODE_UPDATE] ';
/** In this mode Gemini skips its policies for edits and fetches. So it stays in its default mode, and is answered here. */
const AUTO_EDIT = 'autoEdit';

export function attachGate(running: Running, link: HookLink): void {
  const gate = new GeminiGate(running, link);
  running.relay.use(gate);
  joinEarlyReads(running);
  running.gates.habits = {
    isForced: (session, { call, action }) => gate.decisionOn(session, call?.state, action) === 'allow',
    grantsOf(_session: Session, { call, action }: Requested): string[] {
      const use = call && gemini.useOf(call.state);
      return use ? grantsOf(use, action) : [];
    },
  };
}

class GeminiGate {
  /** `announced` is the mode that Gemini is about to tell of in the chat. */
  private readonly setups = new WeakMap<Session, Setup & { announced?: string }>();
  /** The modes that the user chose, by the id of the request. */
  private readonly chosen = new Map<unknown, string>();

  constructor(
    private readonly running: Running,
    private readonly link: HookLink,
  ) {}

  fromClient = (message: Message): Handling =>
    message.method === 'session/set_mode' ? this.switchMode(message, fieldsOf(message.params)) : undefined;

  fromAgent = (message: Message, { request }: Passage): Handling => {
    if (request) this.onResponse(request, message);
    else if (message.method === 'session/update') return this.onUpdate(message, fieldsOf(message.params));
    else if (message.method === 'session/request_permission') return this.refuseIfRuledOut(message);
    return undefined;
  };

  decisionOn(session: Session, call: ToolCall | undefined, action: Action | undefined): Decision {
    const setup = this.setups.get(session);
    const use = call && gemini.useOf(call);
    return setup && use ? withoutGuard(use, action, setup) : 'ask';
  }

  private switchMode(message: Message, params: Readonly<Fields>): Handling {
    const setup = this.setups.get(this.running.conversation.sessionOf(params.sessionId));
    const mode = textOf(params.modeId);
    if (!setup || mode === undefined) return undefined;
    this.chosen.set(message.id, mode);
    setup.announced = mode;
    return mode === AUTO_EDIT ? { forward: { ...message, params: { ...params, modeId: 'default' } } } : undefined;
  }

  private onResponse(request: Message, { id, result }: Message): void {
    const { conversation } = this.running;
    const chosen = this.chosen.get(id);
    this.chosen.delete(id);
    if (result === undefined || !(chosen || OPENING_METHODS.has(request.method))) return;
    const sessionId = fieldsOf(result).sessionId ?? fieldsOf(request.params).sessionId;
    const session = conversation.sessionOf(sessionId);
    const mode = chosen ?? textOf(fieldsOf(fieldsOf(result).modes).currentModeId) ?? 'default';
    const setup = this.setups.get(session) ?? {
      mode,
      cwd: session.cwd,
      ownRule: loadRules(this.link.launch, session.cwd),
    };
    this.setups.set(session, Object.assign(setup, { mode }));
    conversation.update(session, { mode });
    if (chosen || mode !== AUTO_EDIT) return;
    Object.assign(setup, { announced: mode });
    void this.link.askAgent('session/set_mode', { sessionId, modeId: 'default' });
  }

  /** Gemini tells of a change of mode in the chat, where the model could forge it: it may only make the guard answer less. */
  private onUpdate(message: Message, params: Readonly<Fields>): Handling {
    const update = fieldsOf(params.update);
    if (!textOf(fieldsOf(update.content).text)?.startsWith(MODE_NOTE)) return undefined;
    const setup = this.setups.get(this.running.conversation.sessionOf(params.sessionId));
    if (!setup) return undefined;
    const { announced } = setup;
    setup.announced = undefined;
    if (announced === undefined) setup.mode = 'default';
    if (announced !== AUTO_EDIT) return undefined;
    const content = { type: 'text', text: MODE_NOTE + announced };
    return { forward: { ...message, params: { ...params, update: { ...update, content } } } };
  }

  /** Gemini would have refused this by the user's own rules, had the guard's policy not outranked them. */
  private refuseIfRuledOut(message: Message): Handling {
    const { conversation, guard, trail } = this.running;
    const params = fieldsOf(message.params);
    const toolCall = fieldsOf(params.toolCall);
    const session = conversation.sessionOf(params.sessionId);
    const action = actionOf(toolCall, { agent: gemini.kind, cwd: session.cwd, readFile: () => undefined });
    const result = choose(message, 'reject_once');
    if (!result || this.decisionOn(session, toolCall, action) !== 'deny') return undefined;
    if (action) {
      const call = session.call(String(toolCall.toolCallId));
      const judgement = guard.judge(session, action);
      const { event } = call;
      const entry: ActionEntry = {
        ...actionEntry(session, event, 'permission', action, judgement),
        layer: 'agent',
        outcome: 'prevented',
      };
      call.noteJudgement(judgement);
      call.judged = { entry, gates: new Set([entry.gate]), ruling: { allowed: false, reason: '', event, judgement } };
      trail.note(entry);
    }
    return { reply: { result } };
  }
}
