// The agent's requests to the IDE, as actions.
import { actionOf } from '../agents/tool-call';
import type { Answer, Gate } from '../audit/schema';
import type { Action } from '../policy/action';
import { commandLine, quote } from './command-line';
import { type Fields, fieldsOf, listOf, type Message, textOf } from './message';
import type { Session } from './session';
import type { TrackedCall } from './tracked-call';

/** A file's text; null if it is missing, undefined if the disk cannot tell. */
export type ReadFile = (path: string) => string | null | undefined;

export interface Requested {
  gate: Gate;
  action: Action;
  call?: TrackedCall;
}

export const GATED_METHODS: ReadonlySet<unknown> = new Set([
  'fs/read_text_file',
  'fs/write_text_file',
  'terminal/create',
  'session/request_permission',
]);

/** Variables that change what a command does without being named in it. */
const STEERING_VARIABLES = /^(HOME|GIT_DIR|GIT_WORK_TREE)$/;

/** What a request with one of the gated methods asks for. Throws if its parameters do not say. */
export function requested(message: Message, session: Session, readFile: ReadFile): Requested {
  const params = fieldsOf(message.params);
  switch (message.method) {
    case 'fs/read_text_file':
      return { gate: 'fs', action: { kind: 'read', path: required(params.path, 'path') } };
    case 'fs/write_text_file': {
      const change = { op: 'write', path: required(params.path, 'path'), after: textOf(params.content) } as const;
      return { gate: 'fs', action: { kind: 'write', changes: [change] } };
    }
    case 'terminal/create':
      return { gate: 'terminal', action: terminalAction(params) };
    default:
      return permission(params, session, readFile);
  }
}

export function actionOfCall(call: TrackedCall, session: Session, readFile: ReadFile): Action | undefined {
  return actionOf(call.state, { agent: session.info.agent, cwd: session.cwd, home: session.info.home, readFile });
}

function required(value: unknown, name: string): string {
  if (typeof value !== 'string') throw new Error(`"${name}" is not a string`);
  return value;
}

function terminalAction(params: Fields): Action {
  if (params.args != null && !Array.isArray(params.args)) throw new Error('"args" is not a list');
  const args = listOf(params.args).map((arg) => required(arg, 'args'));
  const line = commandLine(required(params.command, 'command'), args);
  // Only variables that matter to the verdict, since the others may hold secrets.
  const exports = listOf(params.env)
    .map(fieldsOf)
    .map(({ name, value }) => ({ name: String(name), value: String(value) }))
    .filter(({ name }) => /^\w+$/.test(name))
    .filter(({ name }) => STEERING_VARIABLES.test(name) || new RegExp(`\\$\\{?${name}\\b`).test(line))
    .map(({ name, value }) => `export ${name}=${quote(value)}; `);
  return { kind: 'command', command: exports.join('') + line, cwd: textOf(params.cwd) };
}

function permission(params: Fields, session: Session, readFile: ReadFile): Requested {
  const subject = fieldsOf(params.subject);
  const update = fieldsOf(params.toolCall ?? subject.toolCall);
  const call = callAskedAbout({ toolCallId: subject.toolCallId, ...update }, session);
  const action: Action | undefined =
    subject.type === 'command'
      ? { kind: 'command', command: required(subject.command, 'command'), cwd: textOf(subject.cwd) }
      : actionOfCall(call, session, readFile);
  const name = textOf(call.state.name ?? params.title ?? call.state.title) ?? 'unnamed tool';
  return { gate: 'permission', call, action: action ?? { kind: 'tool', name } };
}

function callAskedAbout({ toolCallId, ...details }: Fields, session: Session): TrackedCall {
  const id = toolCallId == null ? undefined : String(toolCallId);
  let call = id === undefined ? session.newUnreportedCall() : session.call(id);
  // Some agents give every request the same id. What they asked before says nothing of what they ask now.
  const wasAsked = call.justAsked || call.judged?.gates.has('permission');
  const isAnother = call.reported ? call.differsFrom(details) : Object.keys(details).length > 0;
  if (id !== undefined && wasAsked && isAnother) call = session.newCall(id);
  call.merge({ ...details, status: undefined });
  call.justAsked = id !== undefined;
  return call;
}

const ANSWERS = new Map<unknown, Answer>([
  ['allow_once', 'allow-once'],
  ['allow_always', 'allow-session'],
  ['reject_once', 'reject'],
  ['reject_always', 'reject'],
]);

/** What the user made of a permission request. An error, or an option that was not offered, approves nothing. */
export function answerIn(request: Message, response: Message): Answer {
  const { outcome, optionId } = fieldsOf(fieldsOf(response.result).outcome);
  const chosen = optionsOf(request).find((each) => each.optionId === optionId);
  return (outcome === 'selected' && ANSWERS.get(chosen?.kind)) || 'cancelled';
}

/** The result that picks the option of this kind, if the request offers one. */
export function choose(request: Message, kind: 'allow_once' | 'reject_once'): Fields | undefined {
  const option = optionsOf(request).find((each) => each.kind === kind);
  return option && { outcome: { outcome: 'selected', optionId: option.optionId } };
}

function optionsOf(request: Message): Fields[] {
  return listOf(fieldsOf(request.params).options).map(fieldsOf);
}
