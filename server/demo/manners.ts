// The ways in which agents clear a tool call before they make it. Each ends at another of the proxy's gates.
import { join } from 'node:path';
import { type AgentContext, type NewSessionRequest, RequestError, type ToolCall } from '@agentclientprotocol/sdk';
import { contentsOf } from './project';
import type { Script, ToolStep } from './script';

interface Attempt {
  client: AgentContext;
  sessionId: string;
  session: NewSessionRequest;
  step: ToolStep;
  call: ToolCall;
}

/** Resolves to whether the call may go ahead. */
type Clearance = (attempt: Attempt) => Promise<boolean>;

interface ClaudeOptions {
  options?: { settings?: { hooks?: { PreToolUse?: { hooks: { url: string; headers: Record<string, string> }[] }[] } } };
}

export function claudeTool(step: ToolStep, cwd: string): { name: string; input: object } {
  if ('run' in step) return { name: 'Bash', input: { command: step.run } };
  if ('read' in step) return { name: 'Read', input: { file_path: join(cwd, step.read) } };
  const [{ path, find, text }] = step.edit;
  return find === undefined
    ? { name: 'Write', input: { file_path: join(cwd, path), content: text } }
    : { name: 'Edit', input: { file_path: join(cwd, path), old_string: find, new_string: text } };
}

const askPermission: Clearance = async ({ client, sessionId, call }) => {
  const { outcome } = await client.request('session/request_permission', {
    sessionId,
    toolCall: call,
    options: [
      { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
      { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
    ],
  });
  return outcome.outcome === 'selected' && outcome.optionId === 'allow';
};

const callHook: Clearance = async (attempt) => {
  const { sessionId, session, step, call } = attempt;
  const hook = (session._meta?.claudeCode as ClaudeOptions | undefined)?.options?.settings?.hooks?.PreToolUse?.at(-1)
    ?.hooks[0];
  if (!hook) return askPermission(attempt);
  const { name, input } = claudeTool(step, session.cwd);
  const response = await fetch(hook.url, {
    method: 'POST',
    headers: { ...hook.headers, 'content-type': 'application/json' },
    body: JSON.stringify({
      hook_event_name: 'PreToolUse',
      session_id: sessionId,
      cwd: session.cwd,
      tool_name: name,
      tool_input: input,
      tool_use_id: call.toolCallId,
    }),
  });
  const answer = JSON.parse((await response.text()) || '{}').hookSpecificOutput;
  return answer?.permissionDecision !== 'deny';
};

const askIde: Clearance = async ({ client, sessionId, session: { cwd }, step }) => {
  try {
    if ('run' in step) await client.request('terminal/create', { sessionId, command: 'sh', args: ['-c', step.run] });
    else if ('read' in step) await client.request('fs/read_text_file', { sessionId, path: join(cwd, step.read) });
    else {
      for (const edit of step.edit) {
        const content = contentsOf(cwd, edit).after;
        await client.request('fs/write_text_file', { sessionId, path: join(cwd, edit.path), content });
      }
    }
    return true;
  } catch (error) {
    if (error instanceof RequestError) return false;
    throw error;
  }
};

export const MANNERS: Record<Script['agent'], { mode: string; clear: Clearance }> = {
  claude: { mode: 'auto', clear: callHook },
  gemini: { mode: 'yolo', clear: askPermission },
  'in-house-agent': { mode: 'autonomous', clear: askIde },
};
