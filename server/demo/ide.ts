// The scripted IDE of the sample sessions. Its terminal runs nothing and its editor saves nothing.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream } from '@agentclientprotocol/sdk';
import { readIfPresent } from '../../proxy/home';
import { callIdOf, type Script } from './script';

/** Sends the script's prompts to a proxy, and answers its questions as the script's user would. */
export async function playIde(script: Script, cwd: string, proxy: ChildProcessWithoutNullStreams): Promise<void> {
  const approved = new Set(
    script.turns.flatMap(({ steps }, turn) =>
      steps.flatMap((step, index) => ('approved' in step && step.approved ? [callIdOf(step, turn, index)] : [])),
    ),
  );
  const stream = ndJsonStream(Writable.toWeb(proxy.stdin), Readable.toWeb(proxy.stdout) as ReadableStream<Uint8Array>);
  await client({ name: 'sample-ide' })
    .onNotification('session/update', () => {})
    .onRequest('session/request_permission', ({ params: { toolCall, options } }) => {
      const isAgentsOwn = !toolCall.title?.startsWith('acp-guard');
      const kind = isAgentsOwn || approved.has(toolCall.toolCallId) ? 'allow_once' : 'reject_once';
      const optionId = options.find((option) => option.kind === kind)?.optionId;
      return { outcome: optionId ? { outcome: 'selected', optionId } : { outcome: 'cancelled' } };
    })
    .onRequest('fs/read_text_file', ({ params }) => ({ content: readIfPresent(params.path) ?? '' }))
    .onRequest('fs/write_text_file', () => ({}))
    .onRequest('terminal/create', () => ({ terminalId: 'idle' }))
    .connectWith(stream, async (agent) => {
      await agent.request('initialize', {
        protocolVersion: 1,
        clientInfo: script.seat.ide,
        clientCapabilities: { fs: { readTextFile: true, writeTextFile: true }, terminal: true },
      });
      const { sessionId } = await agent.request('session/new', { cwd, mcpServers: [] });
      for (const { prompt } of script.turns) {
        await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: prompt }] });
      }
    });
}
