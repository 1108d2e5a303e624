// The official SDK on both ends of the proxy, which validates what it is sent.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Duplex, Readable, Writable } from 'node:stream';
import * as v1 from '@agentclientprotocol/sdk';
import * as v2 from '@agentclientprotocol/sdk/experimental/v2';
import { expect, test } from 'vitest';
import { OPTIONS, PUPPET } from '../../e2e/support/ide';
import { Scratch } from '../../e2e/support/scratch';

async function through(sdk, scratch, agent, client, work) {
  const server = createServer((socket) => {
    const { readable, writable } = Duplex.toWeb(socket);
    agent.connect(sdk.ndJsonStream(writable, readable));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const env = { PUPPET_PORT: String(server.address().port) };
  const proxy = scratch.spawn(['run', '--', process.execPath, PUPPET], { env });
  const closed = once(proxy, 'close');
  try {
    return await client.connectWith(sdk.ndJsonStream(Writable.toWeb(proxy.stdin), Readable.toWeb(proxy.stdout)), work);
  } finally {
    proxy.kill();
    await closed;
    server.close();
  }
}

const prompt = [{ type: 'text', text: 'Go' }];

test('v1: a write passes, a hook is refused, and a secret is asked about', async () => {
  using scratch = new Scratch();
  scratch.write({ '.env': 'A=1' });
  const seen = { written: [], chat: '', questions: 0 };
  let outcomes = [];
  const agent = v1
    .agent({ name: 'agent' })
    .onRequest('initialize', () => ({ protocolVersion: 1 }))
    .onRequest('session/new', () => ({ sessionId: 's' }))
    .onRequest('session/prompt', async ({ client }) => {
      const file = (path) => ({ sessionId: 's', path: `${scratch.project}/${path}` });
      outcomes = await Promise.allSettled([
        client.request('fs/write_text_file', { ...file('a.txt'), content: 'a' }),
        client.request('fs/write_text_file', { ...file('.git/hooks/pre-commit'), content: 'b' }),
        client.request('fs/read_text_file', file('.env')),
      ]);
      return { stopReason: 'end_turn' };
    });
  const client = v1
    .client({ name: 'ide' })
    .onRequest('fs/write_text_file', ({ params }) => void seen.written.push(params.content))
    .onRequest('fs/read_text_file', () => ({ content: 'A=1' }))
    .onRequest('session/request_permission', ({ params }) => {
      seen.questions++;
      return { outcome: { outcome: 'selected', optionId: params.options[0].optionId } };
    })
    .onNotification('session/update', ({ params }) => {
      seen.chat += params.update.content?.text ?? '';
    });

  const response = await through(v1, scratch, agent, client, async (peer) => {
    const clientCapabilities = { fs: { readTextFile: true, writeTextFile: true } };
    await peer.request('initialize', { protocolVersion: 1, clientCapabilities });
    const { sessionId } = await peer.request('session/new', { cwd: scratch.project, mcpServers: [] });
    return peer.request('session/prompt', { sessionId, prompt });
  });

  expect(response.stopReason).toBe('end_turn');
  expect(outcomes).toMatchObject([
    { status: 'fulfilled' },
    { reason: { message: expect.stringContaining('Blocked by acp-guard') } },
    { value: { content: 'A=1' } },
  ]);
  expect(seen).toEqual({ written: ['a'], questions: 1, chat: expect.stringContaining('pre-commit') });
});

test('v2: a command is refused, and another is asked about', async () => {
  using scratch = new Scratch();
  scratch.write({ '.env': 'A=1' });
  const chosen = [];
  const titles = [];
  let chat = '';
  const agent = v2
    .agent({ name: 'agent' })
    .onRequest('initialize', () => ({
      protocolVersion: 2,
      info: { name: 'agent', version: '1' },
      capabilities: { session: {} },
    }))
    .onRequest('session/new', () => ({ sessionId: 's' }))
    .onRequest('session/prompt', ({ client }) => {
      setImmediate(async () => {
        for (const command of ['rm -rf /', 'cat .env']) {
          const subject = { type: 'command', command, cwd: scratch.project };
          const params = { sessionId: 's', title: 'Run', subject, options: OPTIONS };
          chosen.push((await client.request('session/request_permission', params)).outcome.optionId);
        }
      });
      return { messageId: 'm' };
    });
  const client = v2
    .client({ name: 'ide' })
    .onRequest('session/request_permission', ({ params }) => {
      titles.push(params.title);
      return { outcome: { outcome: 'selected', optionId: params.options[0].optionId } };
    })
    .onNotification('session/update', ({ params }) => {
      chat += params.update.content?.text ?? '';
    });

  await through(v2, scratch, agent, client, async (peer) => {
    await peer.request('initialize', { protocolVersion: 2, info: { name: 'ide', version: '1' } });
    const { sessionId } = await peer.request('session/new', { cwd: scratch.project });
    await peer.request('session/prompt', { sessionId, prompt });
    await expect.poll(() => chosen).toEqual(['no', 'yes']);
  });
  expect(titles).toEqual(['acp-guard: run cat .env']);
  expect(chat).toContain('rm -rf /');
});
