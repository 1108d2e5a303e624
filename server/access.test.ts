import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get, request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { Scratch } from '../e2e/support/scratch';
import { clientOf, Served } from '../e2e/support/server';
import { appRouter } from './router';
import { ROUTES } from './routes';

const scratch = new Scratch();
let server: Served;
const tokens = {};
beforeAll(async () => {
  server = await Served.start(scratch);
  for (const role of ['admin', 'reviewer', 'proxy', 'revoked']) {
    tokens[role] = await server.api.tokens.create.mutate({ name: role, role: role === 'revoked' ? 'admin' : role });
  }
  await server.api.tokens.revoke.mutate({ id: tokens.revoked.id });
});
afterAll(async () => {
  await server.stop();
  scratch[Symbol.dispose]();
});

const bearer = (who) => (who ? { authorization: `Bearer ${tokens[who]?.secret ?? who}` } : {});
const socketAt = (path, headers) =>
  new WebSocket(server.address.replace('http', 'ws') + path, { headers }).on('error', () => {});
const upgradeStatus = (path, headers) =>
  new Promise((resolve) => {
    const socket = socketAt(path, headers);
    socket.on('unexpected-response', (_request, response) => resolve(response.resume().statusCode));
    socket.on('open', () => resolve(socket.close() ?? 101));
  });

/** What a reviewer may change. Any other mutation must need an admin. */
const TRIAGE = /^(incidents\.(setState|addNote)|advisor\.label)/;

test('every procedure and route refuses whoever lacks its role', async () => {
  const procedures = Object.entries(appRouter._def.procedures).map(([name, { _def }]) => ({
    name,
    path: `/trpc/${name}`,
    method: _def.type === 'mutation' ? 'POST' : 'GET',
    role: _def.meta?.role,
  }));
  expect(procedures.length).toBeGreaterThan(20);
  for (const { name, path, method, role } of [...procedures, ...ROUTES]) {
    expect(['admin', 'reviewer'], path).toContain(role);
    if (name?.startsWith('tokens.') || (name && method === 'POST' && !TRIAGE.test(name)))
      expect.soft(role, path).toBe('admin');
    const refusals = [
      [undefined, 401],
      ['revoked', 401],
      ['proxy', 403],
      ...(role === 'admin' ? [['reviewer', 403]] : []),
    ];
    for (const [who, status] of refusals) {
      const headers = { ...bearer(who), 'content-type': 'application/json' };
      const response = await fetch(server.address + path, {
        method,
        headers,
        body: method === 'POST' ? '{}' : undefined,
      });
      // A subscription's refusal comes inside a stream.
      const streamed = /^event: serialized-error\ndata: .*"httpStatus":(\d+)/m.exec(await response.text());
      expect(Number(streamed?.[1] ?? response.status), `${path} as ${who}`).toBe(status);
    }
  }
});

test('only a proxy or the owner may send events', async () => {
  const statuses = [undefined, 'revoked', 'reviewer', 'admin', 'proxy', server.token].map((who) =>
    upgradeStatus('/ws/ingest', bearer(who)),
  );
  expect(await Promise.all(statuses)).toEqual([401, 401, 403, 403, 101, 101]);
});

async function subscribe(token) {
  const socket = socketAt('/trpc?connectionParams=1');
  await once(socket, 'open');
  socket.send(JSON.stringify({ method: 'connectionParams', data: { token } }));
  socket.send(JSON.stringify({ id: 1, method: 'subscription', params: { path: 'server.changes' } }));
  return { socket, first: JSON.parse((await once(socket, 'message'))[0]) };
}

test("a browser's socket needs a reviewer, and closes when the CLI revokes the token", async () => {
  expect((await subscribe('')).first.error.data.code).toBe('UNAUTHORIZED');
  expect((await subscribe(tokens.proxy.secret)).first.error.data.code).toBe('FORBIDDEN');

  const secret = (await scratch.cli(['token', 'create', 'qa-eng', '--role', 'reviewer'])).stdout.trim();
  const [revoked, kept] = [await subscribe(secret), await subscribe(tokens.reviewer.secret)];
  expect(revoked.first.result.type).toBe('started');
  expect(await clientOf(server.address, secret).server.status.query()).toMatchObject({
    name: 'qa-eng',
    role: 'reviewer',
  });
  await Promise.all([once(revoked.socket, 'close'), scratch.cli(['token', 'revoke', 'qa-eng'])]);
  expect(kept.socket.readyState).toBe(WebSocket.OPEN);
  kept.socket.close();

  const { stdout } = await scratch.cli(['token', 'list']);
  expect(stdout).toMatch(/qa-eng +reviewer( +[\d-]+ [\d:]+){3}/);
  const stored = ['acp-guard.db', 'acp-guard.db-wal'].map((file) => readFileSync(join(scratch.data, file), 'latin1'));
  expect(stdout + stored).not.toContain(secret);
  expect((await server.api.events.list.query({ query: 'code:token-* qa-eng' })).items).toHaveLength(2);
});

test('other host names and other sites are refused, token or not', async () => {
  const statusWith = async (headers) =>
    (
      await once(get(`${server.address}/trpc/events.list`, { headers: { ...bearer('admin'), ...headers } }), 'response')
    )[0].resume().statusCode;
  const host = `localhost:${new URL(server.address).port}`;
  expect(await statusWith({ host, origin: `http://${host}` })).toBe(200);
  for (const headers of [
    { host: 'example.com' },
    { host: 'localhost.example.com' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ]) {
    expect(await statusWith(headers)).toBe(403);
    expect(await upgradeStatus('/trpc', headers)).toBe(403);
  }
});

test('failed sign-ins are limited, and a good token still passes', async () => {
  const statusAs = async (who) => (await fetch(`${server.address}/trpc/events.list`, { headers: bearer(who) })).status;
  const statuses = [];
  for (let attempt = 0; attempt < 45; attempt++) statuses.push(await statusAs('mistyped'));
  expect([...new Set(statuses)]).toEqual([401, 429]);
  expect(await statusAs('reviewer')).toBe(200);
});

test('a request that offers HTTP/2 is answered, and one that lost its upgrade is told why', async () => {
  const headers = { ...bearer('reviewer'), connection: 'Upgrade', upgrade: 'h2c', 'content-type': 'application/json' };
  const [response] = await once(
    request(`${server.address}/trpc/events.list`, { method: 'POST', headers }).end('{"limit":1}'),
    'response',
  );
  expect((await json(response)).result.data.items).toHaveLength(1);
  expect(await (await server.fetch('/ws/ingest')).text()).toContain('Upgrade and Connection headers');
  expect((await server.fetch('/import')).status).toBe(405);
});
