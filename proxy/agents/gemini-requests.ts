// Under the guard's policy Gemini asks permission for everything. This answers what the user would not have been asked.
import { existsSync } from 'node:fs';
import { type Fields, fieldsOf, listOf, type Message, textOf } from '../acp/message';
import type { Handling, Interceptor } from '../relay/interceptor';
import type { HookLink } from './agent';
import { gemini } from './gemini';
import { type Setup, withoutGuard } from './gemini-modes';
import { loadRules } from './gemini-rules';
import { actionOf } from './tool-call';

const MODE_NOTE = '[MODE_UPDATE] ';

export function answerRequests(link: HookLink): Interceptor {
  const sessions = new Map<unknown, Setup & { switching?: string }>();

  /** In Auto Edit, Gemini skips its policies for edits and fetches. So it stays in its default mode, and is answered here. */
  function switchMode(message: Message, params: Readonly<Fields>): Handling {
    const session = sessions.get(params.sessionId);
    if (!session) return undefined;
    session.switching = textOf(params.modeId);
    if (params.modeId !== 'autoEdit') return undefined;
    return {
      forward: {
        ...message,
        params: { ...params, modeId: 'default', _meta: { ...fieldsOf(params._meta), chosen: 'autoEdit' } },
      },
    };
  }

  function noteResult({ method, params }: Message, result: Readonly<Fields>): void {
    const { sessionId = result.sessionId, cwd, modeId, _meta } = fieldsOf(params);
    const session = sessions.get(sessionId);
    if (method === 'session/set_mode' && session) session.mode = String(fieldsOf(_meta).chosen ?? modeId);
    const mode = textOf(fieldsOf(result.modes).currentModeId);
    if (typeof cwd !== 'string' || sessionId === undefined || mode === undefined) return;
    sessions.set(sessionId, {
      mode,
      cwd,
      ownRule: loadRules(link.launch, cwd),
      switching: mode === 'autoEdit' ? mode : undefined,
    });
    if (mode === 'autoEdit') void link.askAgent('session/set_mode', { sessionId, modeId: 'default' });
  }

  /** Gemini tells of a change of mode in the chat, where the model could forge it: it may only make the guard answer less. */
  function noteChat(message: Message, params: Readonly<Fields>): Handling {
    const update = fieldsOf(params.update);
    const session = textOf(fieldsOf(update.content).text)?.startsWith(MODE_NOTE)
      ? sessions.get(params.sessionId)
      : undefined;
    if (!session) return undefined;
    const { switching } = session;
    session.switching = undefined;
    if (switching === undefined) session.mode = 'default';
    if (switching !== 'autoEdit') return undefined;
    const content = { type: 'text', text: MODE_NOTE + switching };
    return { forward: { ...message, params: { ...params, update: { ...update, content } } } };
  }

  function answer({ sessionId, toolCall, options }: Readonly<Fields>): Handling {
    const session = sessions.get(sessionId);
    const use = gemini.useOf(fieldsOf(toolCall));
    if (!session || !use) return undefined;
    const action = actionOf(fieldsOf(toolCall), { agent: gemini.kind, cwd: session.cwd, readFile: () => undefined });
    const decision = withoutGuard(use, action, session);
    if (decision === 'ask') return undefined;
    const kind = decision === 'allow' ? 'allow_once' : 'reject_once';
    const option = listOf(options)
      .map(fieldsOf)
      .find((offered) => offered.kind === kind);
    return option && { reply: { result: { outcome: { outcome: 'selected', optionId: option.optionId } } } };
  }

  return {
    fromClient(message, { request }) {
      if (message.method === 'session/set_mode') return switchMode(message, fieldsOf(message.params));
      if (request?.method !== 'fs/read_text_file' || message.error === undefined) return undefined;
      // Gemini reads a file before it creates it, and gives up on any error.
      const path = textOf(fieldsOf(request.params).path);
      return path && !existsSync(path)
        ? { forward: { jsonrpc: '2.0', id: message.id, result: { content: '' } } }
        : undefined;
    },

    fromAgent(message, { request }) {
      if (request && message.result !== undefined) noteResult(request, fieldsOf(message.result));
      if (message.method === 'session/update') return noteChat(message, fieldsOf(message.params));
      return message.method === 'session/request_permission' ? answer(fieldsOf(message.params)) : undefined;
    },
  };
}
