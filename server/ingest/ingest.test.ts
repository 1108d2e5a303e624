import { on, once } from 'node:events';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';
import { openDatabase } from '../../db/database';
import { runFaults } from '../../e2e/support/faults';
import { Guarded } from '../../e2e/support/ide';
import { Scratch } from '../../e2e/support/scratch';
import { Served } from '../../e2e/support/server';
import { MAX_FRAME_BYTES } from '../../proxy/audit/wire';
import { startServer } from '../start';

const line = (seq, more = {}) =>
  `${JSON.stringify({ v: 1, journal: 'j', seq, time: seq, session: 's', event: `e${seq}`, type: 'prompt', text: `p${seq}`, ...more })}\n`;

async function connect({ address, token }) {
  const socket = new WebSocket(`${address.replace('http', 'ws')}/ws/ingest`, {
    headers: { authorization: `Bearer ${token}` },
  });
  onTestFinished(() => socket.terminate());
  const messages = on(socket, 'message');
  const next = async () => JSON.parse((await messages.next()).value[0]);
  await next();
  const send = (text) => {
    socket.send(Buffer.from(text));
    return next();
  };
  return { socket, next, send };
}

const events = async (server, query = '') => (await server.api.events.list.query({ query, limit: 200 })).items;
const summaries = async (server, query) => (await events(server, query)).map(({ summary }) => summary).sort();
const journals = (scratch) => readdirSync(join(scratch.data, 'journals'));
const tokenFor = async (server, name, role = 'proxy') => server.api.tokens.create.mutate({ name, role });

test('bad lines are refused one by one, with a reason, and repeats are ignored', async () => {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  const { send } = await connect(server);
  const deep = line(4, { type: 'tool', input: 0 }).replace(
    '"input":0',
    `"input":${'['.repeat(99_999)}${']'.repeat(99_999)}`,
  );
  const { refused } = await send(`${line(1)}{"torn\n${line(2, { text: 5 })}null\n${deep}${line(3)}`);
  expect(refused).toEqual([
    { line: 2, reason: 'The line is not JSON.' },
    { line: 3, reason: expect.stringMatching(/^text: .*string/) },
    { line: 4, reason: expect.stringMatching(/object/) },
    { line: 5, reason: expect.any(String) },
  ]);
  expect(await send(line(1) + line(3))).toEqual({ type: 'ack', refused: [] });
  expect(await summaries(server, 'type:prompt')).toEqual(['p1', 'p3']);
  expect((await send(deep.replace(/\[{99000}|]{99000}/g, ''))).refused).toMatchObject([
    { reason: 'It is nested too deeply.' },
  ]);
  expect(await summaries(server, 'type:notice')).toEqual([expect.stringContaining('4 of the records')]);
});

test('an oversized frame and a flood harm no one else, and nobody writes into another’s session', async () => {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  const as = async (name) => connect({ ...server, token: (await tokenFor(server, name)).secret });
  const [huge, flood, calm] = [await as('huge'), await as('flood'), await as('calm')];
  huge.socket.on('error', () => {}).send(Buffer.alloc(MAX_FRAME_BYTES + 1));
  expect((await once(huge.socket, 'close'))[0]).toBe(1009);
  for (let count = 0; count < 3; count++) flood.socket.send(Buffer.from('x\n'.repeat(200_000)));
  expect(await Promise.race([calm.send(line(1)), flood.next()])).toEqual({ type: 'ack', refused: [] });
  const other = await as('other');
  expect((await other.send(line(1, { journal: 'k' }))).refused).toEqual([
    { line: 1, reason: expect.stringContaining('someone else') },
  ]);
  expect(await server.stop()).toBe(0);
});

test('a full disk acknowledges nothing, and the server recovers', async () => {
  using scratch = new Scratch();
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  const { app, link, close } = await startServer({ folder: scratch.data, port: 0 });
  const { send } = await connect({ address: app.address, token: link.split('=')[1] });
  const sqlite = app.db.$client;
  const batch = line(1) + line(2, { text: 'word '.repeat(50_000) });
  sqlite.pragma('max_page_count = 1');
  expect(await send(batch)).toEqual({ type: 'retry', reason: expect.stringContaining('full') });
  expect(log).toHaveBeenCalledWith(expect.stringContaining('full'));
  sqlite.pragma('max_page_count = 1000000');
  expect(await send(batch)).toEqual({ type: 'ack', refused: [] });
  expect(sqlite.prepare('select count(*) from records').pluck().get()).toBe(2);
  await close();
});

test('a backlog, which another thread stores, is refused by the same line numbers, and outlives that thread', async () => {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  const { send } = await connect(server);
  using db = openDatabase(scratch.data);
  const backlog = Array.from({ length: 7000 }, (_, index) => (index === 6500 ? 'x\n' : line(index + 1))).join('');
  db.$client.exec(
    "create trigger veto before insert on events when new.key = 'e700' begin select raise(abort, 'No.'); end",
  );
  // Any fault of the database itself ends the thread.
  db.$client.exec('alter table tallies rename to away');
  expect(await send(backlog)).toEqual({ type: 'retry', reason: expect.stringContaining('tallies') });
  db.$client.exec('alter table away rename to tallies');
  expect((await send(backlog)).refused).toEqual([
    { line: 700, reason: 'No.' },
    { line: 6501, reason: expect.stringMatching(/object/) },
  ]);
  expect((await server.api.events.facets.query({ query: 'type:prompt' })).total).toBe(6998);
  expect(await server.stop()).toBe(0);
});

test('a server whose data folder is deleted acknowledges nothing, says so and stops', async () => {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  const { send } = await connect(server);
  const closed = once(server.child, 'close');
  rmSync(scratch.data, { recursive: true });
  expect(await Promise.race([send(line(1)), closed])).not.toMatchObject({ type: 'ack' });
  expect((await closed)[0]).toBe(1);
  expect(server.output.stderr).toMatch(/was deleted or replaced, so the server has stopped\. Start it again\.\n$/);
});

test('SIGTERM stores and acknowledges the batch under way', async () => {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  const { send } = await connect(server);
  const answer = send(Array.from({ length: 15_000 }, (_, index) => line(index + 1)).join(''));
  await expect.poll(() => events(server)).not.toEqual([]);
  expect(await server.stop()).toBe(0);
  expect(await answer).toEqual({ type: 'ack', refused: [] });
});

test('a proxy finds a server that starts later; when it is killed its question is settled and its journal goes', async () => {
  using scratch = new Scratch();
  scratch.write({ '.env': 'A=1\n' });
  await using guarded = await Guarded.start(scratch);
  await guarded.run('echo early');
  await using server = await Served.start(scratch);
  await expect
    .poll(() => server.api.proxies.list.query())
    .toMatchObject([{ connections: 1, policyCurrent: true, backlogBytes: 0 }]);
  guarded.answer = undefined;
  guarded.read('.env').catch(() => {});
  await expect.poll(() => events(server, 'outcome:pending')).toHaveLength(1);
  guarded.proxy.kill('SIGKILL');
  await expect.poll(() => events(server, 'outcome:prevented')).toHaveLength(1);
  await expect.poll(() => journals(scratch)).toEqual([]);
  expect(await summaries(server, 'kind:command')).toEqual(['echo early']);
  expect(existsSync(join(scratch.data, 'team-policy.json'))).toBe(false);
});

test('what exec records reaches `events` without a server, and a running server by itself', async () => {
  using scratch = new Scratch();
  await scratch.cli(['exec', '--', 'echo', 'one']);
  expect((await scratch.cli(['events'])).stdout).toContain('echo one');
  await using server = await Served.start(scratch);
  await scratch.cli(['exec', '--', 'echo', 'two']);
  await expect.poll(() => summaries(server, 'kind:command')).toEqual(['echo one', 'echo two']);
  await expect.poll(() => journals(scratch)).toEqual([]);
});

test('a server that never answers delays neither the agent nor the exit', async () => {
  using scratch = new Scratch();
  const silent = createServer((socket) => socket.on('error', () => {})).listen(0, '127.0.0.1');
  onTestFinished(() => void silent.close());
  await once(silent, 'listening');
  scratch.write({
    [join(scratch.data, 'team.json')]: JSON.stringify({ url: `http://127.0.0.1:${silent.address().port}`, token: 't' }),
  });
  const connected = once(silent, 'connection');
  await using guarded = await Guarded.start(scratch);
  await connected;
  silent.on('connection', (socket) => socket.destroy());
  expect(await guarded.run('echo hi')).toHaveProperty('result');
  expect(await guarded.close()).toBe(0);
  expect(journals(scratch)).toHaveLength(1);
});

test('random kills and cut connections lose and repeat nothing', async () => {
  const report = await runFaults({ kills: 6, seed: 7 });
  expect(report).toMatchObject({ lost: 0, repeated: 0 });
  expect(report.answered).toBeGreaterThan(3);
}, 180_000);
