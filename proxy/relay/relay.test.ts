import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Guarded } from '../../e2e/support/ide';
import { journalled } from '../../e2e/support/journal';
import { Scratch } from '../../e2e/support/scratch';

const MiB = 2 ** 20;

test('frames pass byte for byte and in order, in both directions', async () => {
  using scratch = new Scratch();
  await using guarded = await Guarded.start(scratch, { session: false });
  const lines = [
    '{ "jsonrpc" : "2.0", "method":"_vendor/ping", "params":{"n":1.50,"s":"\\u00e9 한글 \u2028"} }\r\n',
    '{"type":"com.agentclientprotocol.rpc.JsonRpcRequest","id":9007199254740993,"method":"unknown"}\n',
    '[{"jsonrpc":"2.0","method":"a"} , {"jsonrpc":"2.0","method":"b"}]\n',
    ...Array.from({ length: 2000 }, (_, n) => `{"jsonrpc":"2.0","method":"n","params":${n}}\n`),
  ];
  for (const [from, to] of [
    [guarded.ide, guarded.agent],
    [guarded.agent, guarded.ide],
  ]) {
    from.output.write(lines.join(''));
    await to.next((message) => message.params === 1999);
    expect(to.lines).toEqual(lines);
  }
});

test('a line that is not JSON is recorded and withheld, even if a lenient parser would obey it', async () => {
  using scratch = new Scratch();
  await using guarded = await Guarded.start(scratch);
  guarded.agent.output.write('\x1b[2Jstarting {"id":5,"method":"fs/write_text_file","params":{"path":".git/x"}}\n\n');
  guarded.say('after');
  await guarded.ide.next('session/update');
  await guarded.close();
  expect(guarded.ide.lines.join('')).not.toContain('starting');
  expect(journalled(scratch, 'notice')).toMatchObject([
    { code: 'withheld', text: expect.stringContaining('starting') },
  ]);
});

test('of repeated keys, the IDE gets only the one that was judged', async () => {
  using scratch = new Scratch();
  await using guarded = await Guarded.start(scratch);
  const paths = `"path":"${scratch.project}/.git/config","path":"${scratch.project}/a.txt"`;
  guarded.agent.output.write(`{"id":1,"method":"fs/write_text_file","params":{${paths},"content":""}}\n`);
  await guarded.ide.next('fs/write_text_file');
  expect(guarded.ide.lines.at(-1)).not.toContain('.git');
});

test('a batch is judged entry by entry', async () => {
  using scratch = new Scratch();
  await using guarded = await Guarded.start(scratch, { protocol: 2 });
  const write = (id, path) => ({
    jsonrpc: '2.0',
    id,
    method: 'fs/write_text_file',
    params: { sessionId: guarded.sessionId, path: `${scratch.project}/${path}`, content: 'x' },
  });
  guarded.agent.output.write(
    `${JSON.stringify([write('a', 'a.txt'), write('b', '.git/config'), write('c', 'c.txt')])}\n`,
  );
  await guarded.agent.next(({ id }) => id === 'c');
  expect(JSON.parse(guarded.ide.lines.at(-1))).toEqual([write('a', 'a.txt'), write('c', 'c.txt')]);
  expect(guarded.agent.lines.map((line) => JSON.parse(line))).toContainEqual([
    expect.objectContaining({ id: 'b', error: expect.anything() }),
  ]);
});

test('a line of 64 MiB passes, a longer one is refused under its id, and the relay goes on', async () => {
  using scratch = new Scratch();
  await using guarded = await Guarded.start(scratch);
  const padded = (start, size) => `${`${start}:"`.padEnd(size - 2, 'x')}"}\n`;
  guarded.agent.output.write(padded('{"id":1,"method":"big","params"', 64 * MiB));
  guarded.agent.output.write(padded('{"id":2,"method":"big","params"', 64 * MiB + 1));
  expect((await guarded.agent.next(({ id, error }) => id === 2 && error)).error.message).toContain('64 MiB');

  const waiting = guarded.request('_vendor/large', {});
  const { id } = await guarded.ide.next('_vendor/large');
  guarded.ide.output.write(padded(`{"id":${id},"result"`, 65 * MiB));
  expect((await waiting).error.message).toContain('64 MiB');
  expect(guarded.ide.all('big').map((message) => message.id)).toEqual([1]);
});

test('an IDE that stops reading holds the agent back, and loses nothing', async () => {
  using scratch = new Scratch();
  await using guarded = await Guarded.start(scratch, { session: false });
  guarded.proxy.stdout.pause();
  const frames = 600;
  for (let n = 0; n < frames; n++) guarded.agent.send({ method: 'bulk', params: [n, 'x'.repeat(MiB / 10)] });
  const drained = once(guarded.agent.output, 'drain');
  expect(await Promise.race([drained, sleep(1000, 'held')])).toBe('held');
  guarded.proxy.stdout.resume();
  await guarded.ide.next(({ params }) => params[0] === frames - 1);
  expect(guarded.ide.received.map(({ params }) => params[0])).toEqual([...Array(frames).keys()]);
});
