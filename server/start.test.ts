import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { openDatabase } from '../db/database';
import { storeRecords } from '../db/queries/store';
import { journalOf } from '../e2e/support/records';
import { Scratch } from '../e2e/support/scratch';
import { Served } from '../e2e/support/server';
import { runningServer } from '../proxy/audit/destination';

function store(scratch, ...records) {
  using db = openDatabase(scratch.data);
  storeRecords(db, records);
}

async function tail({ address, token }, input, subscriptions = 1) {
  const socket = new WebSocket(`${address.replace('http', 'ws')}/trpc`, {
    headers: { authorization: `Bearer ${token}` },
  });
  const updates = [];
  socket
    .on('error', () => {})
    .on('message', (message) => {
      const { result } = JSON.parse(message);
      if (result?.type === 'data') updates.push(result.data);
    });
  await once(socket, 'open');
  for (let id = 1; id <= subscriptions; id++) {
    socket.send(JSON.stringify({ id, method: 'subscription', params: { path: 'events.tail', input } }));
  }
  await once(socket, 'message');
  return { socket, updates, summaries: () => updates.flatMap(({ data }) => data.items.map(({ summary }) => summary)) };
}

test('serves with a private data folder, and stops cleanly on SIGTERM while a browser is connected', async () => {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  expect(statSync(scratch.data).mode & 0o777).toBe(0o700);
  expect((await fetch(`${server.address}/healthz`)).status).toBe(200);
  expect(await server.api.events.list.query()).toEqual({ items: [], nextCursor: null, revision: 0 });
  await expect(server.api.events.list.query({ query: 'a decision:maybe' })).rejects.toMatchObject({
    message: expect.stringContaining('column 3'),
    data: { code: 'BAD_REQUEST' },
  });
  await tail(server, {});
  expect(await server.stop()).toBe(0);
  expect(server.output.stderr).toBe('');
  expect(existsSync(join(scratch.data, 'server.json'))).toBe(false);
});

test('the live tail follows what another process stores, and resumes where it left off', async () => {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  const { record, command } = journalOf('s');
  const query = 'outcome:pending git';
  const first = await tail(server, { query });
  store(scratch, command('git one', 'ask', { event: 'one' }), command('git status'), command('make', 'ask'));
  await expect.poll(first.summaries).toEqual(['git one']);
  first.socket.close();

  store(scratch, command('git two', 'ask'), record('answer', { event: 'one', answer: 'reject', askedBy: 'guard' }));
  const second = await tail(server, { query, lastEventId: first.updates.at(-1).id });
  await expect.poll(second.summaries).toEqual(['git two']);
  expect(second.updates[0].data).toMatchObject({ gone: [first.updates[0].data.items[0].position], gap: false });
});

test('a browser that stops reading is dropped, and another goes on', async () => {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  const { record } = journalOf('s');
  const [stalled, healthy] = [await tail(server, {}, 30), await tail(server, {})];
  stalled.socket.pause();
  for (let round = 1; round <= 3; round++) {
    store(scratch, ...Array.from({ length: 900 }, () => record('message', { text: '가'.repeat(200) })));
    await expect.poll(() => healthy.summaries().length).toBe(round * 900);
  }
  stalled.socket.resume();
  await once(stalled.socket, 'close');
  expect(stalled.summaries().length).toBeLessThan(30 * 3 * 900);
});

test('exports whole events as JSON Lines, as the CLI does, and CSV that no spreadsheet runs', async () => {
  using scratch = new Scratch();
  const { record, command } = journalOf('s');
  store(
    scratch,
    command('=1+1', 'deny'),
    record('prompt', { text: ' @sum(1), "한글"\nnext' }),
    record('message', { text: '\u001b[2Jhi' }),
    record('thought', { time: 0, text: '\u009b2J\u202e' }),
  );
  const lines = (await scratch.cli(['events', '--json', '-type:message,thought'])).stdout.trim().split('\n');
  expect(JSON.parse(lines[0])).toMatchObject({ decision: 'deny', rule: 'test.deny', action: { command: '=1+1' } });
  expect((await scratch.cli(['events', '--limit', '2'])).stdout).toMatch(
    /^.* prompt +@sum.*\n.* message +\\u\{1b\}\[2Jhi\n$/,
  );
  expect((await scratch.cli(['events', '--json', 'type:thought'])).stdout).toContain(
    String.raw`"text":"\u009b2J\u202e"`,
  );
  expect(await scratch.cli(['events', '파일', 'rule:'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('  파일 rule:\n       ^^^^^'),
  });

  await using server = await Served.start(scratch);
  expect((await (await server.fetch('/export?query=-type:message,thought')).text()).trim().split('\n')).toEqual(
    lines.toReversed(),
  );
  const csv = await (await server.fetch('/export?format=csv')).text();
  expect(csv).toContain(`,'=1+1,action,command,deny,prevented,`);
  expect(csv).toContain(`,"' @sum(1), ""한글""\nnext",prompt,`);
  expect((await server.fetch('/export?query=rule:')).status).toBe(400);
});

test('nothing is deleted until an admin sets a period', async () => {
  using scratch = new Scratch();
  store(scratch, journalOf('old', 'j', Date.now() - 40 * 86_400_000).command('ls'));
  await using server = await Served.start(scratch);
  expect((await server.api.sessions.list.query()).total).toBe(1);
  await server.api.server.setRetention.mutate({ days: 30 });
  await expect
    .poll(async () => (await server.api.events.list.query()).items.map(({ code }) => code))
    .toEqual(['retention-changed']);
});

test('a backup of a running server is restored elsewhere, with its policy and tokens', async () => {
  using scratch = new Scratch();
  using other = new Scratch();
  scratch.setPolicy({ preset: 'observe' });
  await using server = await Served.start(scratch);
  store(scratch, journalOf('s').command('make release', 'deny'));
  await server.api.tokens.create.mutate({ name: 'qa-eng', role: 'proxy' });
  const file = join(scratch.project, 'copy.db');
  expect(await scratch.cli(['backup', file])).toMatchObject({ code: 0 });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await scratch.cli(['backup', file])).stderr).toMatch(/exists already/);
  expect((await scratch.cli(['backup', '--restore', file])).stderr).toMatch(/server is running/);

  store(other, journalOf('replaced').command('ls'));
  other.write({ 'notes.txt': 'not a database' });
  expect(await other.cli(['backup', '--restore', 'notes.txt'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Cannot restore/),
  });
  const { stdout } = await other.cli(['backup', '--restore', file]);
  expect(existsSync(join(/is in (.*)\./.exec(stdout)[1], 'acp-guard.db'))).toBe(true);
  await using restored = await Served.start(other);
  expect((await restored.api.events.list.query({ query: 'type:action release' })).items).toHaveLength(1);
  expect(await restored.api.tokens.list.query()).toMatchObject([{ name: 'qa-eng' }]);
  expect(JSON.parse(readFileSync(join(other.data, 'policy.json')))).toEqual({ preset: 'observe' });
});

test('a backup holds what was recorded while no server ran', async () => {
  using scratch = new Scratch();
  using other = new Scratch();
  await scratch.cli(['exec', '--', 'echo', 'kept']);
  await scratch.cli(['backup', join(other.project, 'copy.db')]);
  await other.cli(['backup', '--restore', 'copy.db']);
  expect((await other.cli(['events'])).stdout).toContain('echo kept');
});

test('a database from a newer version is refused untouched', async () => {
  using scratch = new Scratch();
  const { $client } = openDatabase(scratch.data);
  $client.pragma('user_version = 999');
  $client.close();
  const before = readFileSync($client.name);
  expect(await scratch.cli(['serve'])).toMatchObject({ code: 1, stderr: expect.stringMatching(/newer version/) });
  expect(readFileSync($client.name).equals(before)).toBe(true);
});

test('open starts a server, and gives the browser a link that works once', async () => {
  using scratch = new Scratch();
  const [browser, opened] = ['browser', 'opened'].map((name) => join(scratch.project, name));
  scratch.write({ browser: '#!/bin/sh\necho "$1" > opened\n' });
  chmodSync(browser, 0o755);
  const { stdout } = await scratch.cli(['open'], { env: { BROWSER: browser } });
  const { pid, url } = runningServer(scratch.data);
  try {
    await expect.poll(() => readFileSync(opened, 'utf8')).toMatch(/^http.*code=[\w-]+\n$/);
    const follow = async () =>
      (await fetch(readFileSync(opened, 'utf8'), { redirect: 'manual' })).headers.get('location');
    expect(url + (await follow())).toBe(stdout.trim());
    expect(await follow()).toBe('/');
    expect(await scratch.cli(['open', '--print'])).toEqual({ code: 0, stdout, stderr: '' });
  } finally {
    process.kill(pid);
    await expect.poll(() => runningServer(scratch.data)).toBeUndefined();
  }
});
