// What the guard itself says to the user, in the IDE's chat.
import { eventLink } from '../audit/destination';
import type { Answer } from '../audit/schema';
import type { Line, Question, User } from '../guard/attempt';
import type { Action } from '../policy/action';
import type { Peer } from '../relay/peer';
import type { Conversation } from './conversation';
import { type Fields, fieldsOf } from './message';
import { answerIn } from './requests';
import type { Session } from './session';
import type { Listener } from './sessions';
import { markdownCode, markdownText, oneLine, summarise } from './wording';

const OPTIONS = [
  { optionId: 'allow-once', name: 'Allow once', kind: 'allow_once' },
  { optionId: 'allow-session', name: 'Allow this for the session', kind: 'allow_always' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
] as const;

const TOOL_KINDS: Partial<Record<Action['kind'], string>> = {
  command: 'execute',
  read: 'read',
  search: 'search',
  write: 'edit',
  fetch: 'fetch',
  connect: 'fetch',
};

const MAX_WAITING_LINES = 20;

export class Chat implements User, Listener {
  /** JetBrains IDEs show no chunk outside a turn, so such lines are said at the start of the next. */
  private readonly waiting: Line[] = [];
  private lines = 0;

  constructor(
    private readonly client: Peer,
    private readonly conversation: Conversation,
  ) {}

  tell(session: Session, line: Line): void {
    const { acpId } = session.info;
    const hasNotices = fieldsOf(this.conversation.clientCapabilities.session).notices != null;
    // An agent that acts outside a turn still gets its refusals shown at once, in the IDEs that can.
    if (acpId === undefined || !(hasNotices || session.turn || line.action)) {
      if (this.waiting.length < MAX_WAITING_LINES) this.waiting.push(line);
    } else this.update(session, hasNotices ? this.notice(session, line) : this.chunk(session, line));
  }

  turnStarted(session: Session): void {
    for (const line of this.waiting.splice(0)) this.tell(session, line);
  }

  async ask({ session, action, verdict, call, event, signal }: Question): Promise<Answer> {
    if (signal.aborted) return 'cancelled';
    const { verb, subject } = summarise(action, session.cwd);
    const title = oneLine(`acp-guard: ${verb} ${subject}`);
    const reason = oneLine(verdict.reason, 1000);
    // A call that the IDE does not know gets an entry of its own, which the guard must also close.
    const known = call?.reported || call?.justAsked;
    const toolCall = {
      toolCallId: known ? call.state.toolCallId : `acp-guard-${event}`,
      title: `${title} (${oneLine(reason)})`,
      kind: TOOL_KINDS[action.kind] ?? 'other',
      status: 'pending',
      content: [{ type: 'content', content: { type: 'text', text: markdownText(reason) } }, ...this.details(action)],
      ...(action.kind === 'command' && { rawInput: { command: action.command, cwd: action.cwd } }),
    };
    const about =
      this.conversation.protocol < 2
        ? { toolCall }
        : { title, description: reason, subject: { type: 'tool_call', toolCall } };
    const params = { sessionId: session.info.acpId, ...about, options: OPTIONS };
    const response = await this.client.request('session/request_permission', params, signal);
    const answer = response ? answerIn({ params }, response) : 'cancelled';
    if (!known) {
      const status = answer.startsWith('allow') ? 'completed' : 'failed';
      this.update(session, { sessionUpdate: 'tool_call_update', toolCallId: toolCall.toolCallId, status });
    }
    return answer;
  }

  /** The whole command, or the change itself: a title may be cut short. */
  private details(action: Action): Fields[] {
    if (action.kind === 'command') {
      return [{ type: 'content', content: { type: 'text', text: markdownCode(oneLine(action.command, 20_000)) } }];
    }
    if (action.kind !== 'write' || this.conversation.protocol >= 2) return [];
    return action.changes.flatMap(({ path, before = null, after }) =>
      after === undefined ? [] : { type: 'diff', path, oldText: before, newText: after },
    );
  }

  private notice(session: Session, { verb, action, text, event }: Line): Fields {
    const what = action && summarise(action, session.cwd);
    return {
      sessionUpdate: 'notice',
      severity: 'warning',
      title: oneLine(what ? `acp-guard ${verb}: ${what.verb} ${what.subject}` : `acp-guard: ${text}`),
      description: [oneLine(text, 1000), event && eventLink(event)].filter(Boolean).join(' '),
    };
  }

  private chunk(session: Session, { verb, action, text, event }: Line): Fields {
    const what = action && summarise(action, session.cwd);
    const parts = [
      what ? `**acp-guard ${verb}:** ${what.verb} ${markdownCode(oneLine(what.subject))}.` : '**acp-guard:**',
      markdownText(oneLine(text, 1000)),
      event && `[Details](${eventLink(event)})`,
    ];
    return {
      sessionUpdate: 'agent_message_chunk',
      content: { type: 'text', text: `\n\n${parts.filter(Boolean).join(' ')}\n\n` },
      ...(this.conversation.protocol >= 2 && { messageId: `acp-guard-${process.pid}-${++this.lines}` }),
    };
  }

  private update(session: Session, update: Fields): void {
    this.client.notify('session/update', { sessionId: session.info.acpId, update });
  }
}
