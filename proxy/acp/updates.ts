// What a `session/update` adds to the record.
import type { Entry, SessionInfo } from '../audit/schema';
import { withoutValues } from '../audit/secret-files';
import { blocksText, blockText, planEntries } from './content';
import { type Fields, fieldsOf, listOf, textOf } from './message';
import { Output } from './output';
import { adoptEarlierRuling } from './placement';
import type { Session } from './session';
import type { TrackedCall } from './tracked-call';

const WITHHELD = '[Not recorded: it may quote a secret.]';

export interface UpdateSink {
  emit(entry: Entry): void;
  newId(): string;
  /** The agent has told more of a tool call. Comes before that is recorded. */
  callChanged(session: Session, call: TrackedCall): void;
}

/** The mode and model in a session's set-up result, or in an update of its options. */
export function settingsIn(fields: Fields): SessionInfo {
  const option = (category: string): string | undefined => {
    const options = listOf(fields.configOptions).map(fieldsOf);
    return textOf(options.find((each) => (each.category ?? each.configId ?? each.id) === category)?.currentValue);
  };
  return {
    mode: option('mode') ?? textOf(fieldsOf(fields.modes ?? fields).currentModeId),
    model: option('model') ?? textOf(fieldsOf(fields.models).currentModelId),
  };
}

export function applyContentUpdate(session: Session, update: Fields, sink: UpdateSink): void {
  switch (update.sessionUpdate) {
    case 'agent_message_chunk':
      stream(session, 'message', update.messageId, blockText(update.content), sink);
      break;
    case 'agent_thought_chunk':
      stream(session, 'thought', update.messageId, blockText(update.content), sink);
      break;
    case 'agent_message':
    case 'agent_thought': {
      // The whole of a message that has just been streamed adds nothing.
      if (session.stream && session.stream.messageId === update.messageId) break;
      const type = update.sessionUpdate === 'agent_message' ? 'message' : 'thought';
      stream(session, type, update.messageId, blocksText(update.content, ''), sink);
      break;
    }
    case 'plan':
    case 'plan_update':
      session.stream = undefined;
      session.plan ??= sink.newId();
      sink.emit({
        type: 'plan',
        session: session.id,
        event: session.plan,
        entries: planEntries(update.plan ?? update),
      });
      break;
    case 'tool_call':
    case 'tool_call_update':
      updateCall(session, update, sink);
      break;
    case 'tool_call_content_chunk':
      session.calls.get(String(update.toolCallId))?.append(update.content);
      break;
    case 'terminal_update':
    case 'terminal_output_chunk': {
      const snapshot = textOf(fieldsOf(update.output).data);
      const id = String(update.terminalId);
      const output = (snapshot === undefined && session.terminals.get(id)) || new Output();
      output.appendBase64(snapshot ?? textOf(update.data) ?? '');
      session.terminals.set(id, output);
    }
  }
}

function stream(
  session: Session,
  type: 'message' | 'thought',
  messageId: unknown,
  text: string,
  sink: UpdateSink,
): void {
  if (text === '') return;
  if (session.stream?.type !== type || session.stream.messageId !== messageId) {
    session.stream = { type, messageId, event: sink.newId() };
  }
  sink.emit({ type, session: session.id, event: session.stream.event, text });
}

/** The call that an update is about. Undefined for details that trail in after a call's end. */
function callOf(session: Session, update: Fields): TrackedCall | undefined {
  const id = String(update.toolCallId);
  const known = session.calls.get(id);
  if (!known) return session.newCall(id);
  // Agents reuse ids, and in v2 nothing marks an update as a call's first.
  const isAnnounced = update.sessionUpdate === 'tool_call';
  const isAnother = isAnnounced || known.differsFrom(update);
  if (known.done) {
    return isAnother || update.status === 'pending' || update.status === 'in_progress'
      ? session.newCall(id)
      : undefined;
  }
  return isAnnounced && known.reported && (known.justAsked || known.stale) ? session.newCall(id) : known;
}

function updateCall(session: Session, update: Fields, sink: UpdateSink): void {
  const call = callOf(session, update);
  if (!call) return;
  const { title, status } = call.state;
  const isNew = !call.reported;
  call.merge(update);
  adoptEarlierRuling(session, call);
  call.reported = true;
  call.justAsked = call.stale = false;
  if (isNew) session.stream = undefined;
  sink.callChanged(session, call);
  if (isNew || call.state.title !== title || call.state.status !== status) sink.emit(toolEntry(session, call));
  if (call.done) call.forgetContent();
}

/** What a terminal printed, where no report of its call carries that. */
export function outputEntry(session: Session, { event, confidential }: TrackedCall, output: string): Entry {
  return { type: 'tool', session: session.id, event, output: confidential ? WITHHELD : output };
}

function titleOf({ state: { title, name, kind }, confidential }: TrackedCall): string | undefined {
  if (!confidential) return textOf(title);
  return kind === 'execute' && typeof title === 'string'
    ? withoutValues(title)
    : textOf(name ?? kind ?? 'A tool on a secret file');
}

function toolEntry(session: Session, call: TrackedCall): Entry {
  const { kind, status, rawInput } = call.state;
  const entry = {
    type: 'tool',
    session: session.id,
    event: call.event,
    title: titleOf(call),
    toolKind: textOf(kind),
    status: textOf(status),
  } as const;
  if (!call.done) return entry;
  const terminals = session.terminals.takeOutput(call);
  if (call.confidential) return { ...entry, output: status === 'completed' ? WITHHELD : undefined };
  // An edit's input is its diff, which its action keeps.
  return { ...entry, input: kind === 'edit' ? undefined : rawInput, output: terminals || call.output || undefined };
}
