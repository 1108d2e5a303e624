// How a proxy ends.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Guarded, OPTIONS } from '../e2e/support/ide';
import { journalled } from '../e2e/support/journal';
import { Scratch } from '../e2e/support/scratch';

const PERMISSION = 'session/request_permission';
const node = process.execPath;

test.concurrent('piped input is answered by an agent that is slow to start', async ({ expect }) => {
  using scratch = new Scratch();
  const script = `sleep 3; read line; echo '{"id":1,"result":{}}'`;
  const { code, stdout } = await scratch.cli(['run', '--', 'sh', '-c', script], {
    input: '{"id":1,"method":"initialize"}',
  });
  expect([code, stdout]).toEqual([0, '{"id":1,"result":{}}\n']);
});

test.concurrent('an agent that closes its output and stays is stopped', async ({ expect }) => {
  using scratch = new Scratch();
  const proxy = scratch.spawn(['run', '--', 'sh', '-c', 'exec sleep 300 >&-']);
  expect(await once(proxy, 'exit')).toEqual([143, null]);
});

test.concurrent('a signal ends the proxy although the IDE has stopped reading', async ({ expect }) => {
  using scratch = new Scratch();
  const flood = `for (let n = 0; n < 100; n++) console.log(JSON.stringify({ method: 'x'.repeat(1e5) })); setInterval(() => {}, 1000)`;
  const proxy = scratch.spawn(['run', '--', node, '-e', flood]);
  await once(proxy.stdout, 'readable');
  proxy.stdout.on('readable', () => {});
  proxy.kill('SIGTERM');
  expect(await once(proxy, 'exit')).toEqual([143, null]);
});

test('a crash calls off the open questions, and their answers are recorded before the end', async () => {
  using scratch = new Scratch();
  scratch.write({ '.env': 'A=1' });
  await using guarded = await Guarded.start(scratch);
  guarded.answer = undefined;
  const send = (id, method, params) =>
    guarded.agent.send({ id, method, params: { sessionId: guarded.sessionId, ...params } });
  send('own', PERMISSION, { toolCall: { toolCallId: 'a' }, options: OPTIONS });
  send('read', 'fs/read_text_file', { path: `${scratch.project}/.env` });
  const question = await guarded.ide.next(({ id, method }) => method === PERMISSION && id !== 'own');
  process.kill(guarded.launch.pid, 'SIGKILL');
  expect((await guarded.ide.next('$/cancel_request')).params.requestId).toBe(question.id);
  expect(await guarded.close()).toBe(137);
  expect(journalled(scratch).slice(-3)).toMatchObject([
    { answer: 'cancelled', askedBy: 'guard' },
    { answer: 'cancelled', askedBy: 'agent' },
    { type: 'session-end', signal: 'SIGKILL' },
  ]);
  expect(readdirSync(`${scratch.data}/journals`)).toHaveLength(1);
});
