// The scripted agent of the sample sessions. It edits files in its scratch project and runs no command.
import { basename, join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import {
  type AgentContext,
  agent,
  type NewSessionRequest,
  ndJsonStream,
  type SessionUpdate,
  type ToolCall,
} from '@agentclientprotocol/sdk';
import { readIfPresent } from '../../proxy/home';
import { claudeTool, MANNERS } from './manners';
import { applyEdits, contentsOf } from './project';
import { callIdOf, type Step, type ToolStep } from './script';
import { SCRIPTS } from './sessions';

const sessionId = process.argv[2] ?? '';
const script = SCRIPTS[sessionId];
if (!script) throw new Error(`There is no sample session "${sessionId}".`);
const { mode, clear } = MANNERS[script.agent];
const isClaude = script.agent === 'claude';
let session: NewSessionRequest;
let turn = 0;

function describe(step: ToolStep, cwd: string): Omit<ToolCall, 'toolCallId'> {
  if ('run' in step) return { kind: 'execute', title: step.run, rawInput: { command: step.run } };
  if ('read' in step) return { kind: 'read', title: `Read ${step.read}`, locations: [{ path: join(cwd, step.read) }] };
  return {
    kind: 'edit',
    title: `Edit ${step.edit.map(({ path }) => basename(path)).join(', ')}`,
    locations: step.edit.map(({ path }) => ({ path: join(cwd, path) })),
    content: step.edit.map((edit) => {
      const { before, after } = contentsOf(cwd, edit);
      return { type: 'diff', path: join(cwd, edit.path), oldText: before ?? null, newText: after };
    }),
  };
}

function outputOf(step: ToolStep, cwd: string): string | undefined {
  if ('run' in step) return step.output;
  return 'read' in step ? readIfPresent(join(cwd, step.read)) : undefined;
}

async function perform(client: AgentContext, step: Step, toolCallId: string): Promise<void> {
  const update = (update: SessionUpdate): Promise<void> => client.notify('session/update', { sessionId, update });
  if ('say' in step) return update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: step.say } });
  if ('think' in step) {
    return update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: step.think } });
  }
  if ('plan' in step) {
    const entries = step.plan.map((content, index) => ({
      content,
      priority: 'medium' as const,
      status: index < step.done ? ('completed' as const) : ('pending' as const),
    }));
    return update({ sessionUpdate: 'plan', entries });
  }

  const { cwd } = session;
  const call: ToolCall = { toolCallId, status: 'pending', ...describe(step, cwd) };
  if (isClaude) {
    const { name, input } = claudeTool(step, cwd);
    Object.assign(call, { rawInput: input, _meta: { claudeCode: { toolName: name } } });
  }
  await update({ sessionUpdate: 'tool_call', ...call });
  const cleared = step.unasked || (await clear({ client, sessionId, session, step, call }));
  if (cleared && 'edit' in step) applyEdits(cwd, step.edit);
  const text = cleared && outputOf(step, cwd);
  return update({
    sessionUpdate: 'tool_call_update',
    toolCallId,
    status: !cleared || ('run' in step && step.fails) ? 'failed' : 'completed',
    ...(text && { content: [{ type: 'content', content: { type: 'text', text } }] }),
  });
}

agent({ name: 'sample-agent' })
  .onRequest('initialize', () => ({ protocolVersion: 1, agentInfo: { name: 'sample-agent', version: 'scripted' } }))
  .onRequest('session/new', ({ params }) => {
    session = params;
    return { sessionId, modes: { currentModeId: mode, availableModes: [{ id: mode, name: mode }] } };
  })
  .onRequest('session/prompt', async ({ client }) => {
    await client.notify('session/update', {
      sessionId,
      update: { sessionUpdate: 'session_info_update', title: script.title },
    });
    for (const [index, step] of (script.turns[turn]?.steps ?? []).entries()) {
      await perform(client, step, callIdOf(step, turn, index));
    }
    turn++;
    return { stopReason: 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>));
