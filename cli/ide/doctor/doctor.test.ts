import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, Scratch } from '../../../e2e/support/scratch';
import { Served } from '../../../e2e/support/server';
import { startStandIn } from '../../../proxy/advisor/stand-in';

/** Answers by method from the table in its argument, and insists on an IDE's environment. */
const AGENT = `
if (process.env.FROM_THE_SHELL) throw new Error('It sees the shell.');
const replies = JSON.parse(process.argv[2]);
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  if (replies[method]) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...replies[method] }));
});`;
const HEALTHY = {
  initialize: { result: { protocolVersion: 1, agentInfo: { name: 'plain', version: '1.2' } } },
  'session/new': { result: { sessionId: 'one' } },
  '_codex/hooks/list': { result: { hooks: [] } },
};

function guarded(scratch, replies, options = []) {
  scratch.write({ '../agent.cjs': AGENT });
  const agent = [process.execPath, join(scratch.home, 'agent.cjs'), JSON.stringify({ ...HEALTHY, ...replies })];
  return { command: process.execPath, args: [CLI, 'run', ...options, '--', ...agent] };
}

async function doctor(scratch, servers, flags = []) {
  scratch.write({ '../.jetbrains/acp.json': JSON.stringify({ agent_servers: servers }) });
  const { code, stdout } = await scratch.cli(['doctor', '--json', ...flags], { env: { FROM_THE_SHELL: '1' } });
  const { ok, findings } = JSON.parse(stdout);
  expect(ok).toBe(code === 0);
  for (const { status, fix } of findings) if (status === 'fault' || status === 'warning') expect(fix).toBeTruthy();
  const about = (subject) =>
    findings.flatMap((each) => (each.subject.endsWith(subject) ? `${each.status}: ${each.text}` : [])).join('\n');
  return { code, about };
}

test('a healthy set-up passes, and leaves only the allowed canary on record', async () => {
  using scratch = new Scratch();
  const { code, about } = await doctor(scratch, {
    Plain: guarded(scratch, {}),
    Claude: guarded(scratch, {}, ['--agent', 'claude']),
  });
  expect(about('Plain')).toMatch(/^ok: plain 1.2 starts through the guard.*\nwarning: There is no hook/);
  expect(about('Claude')).toContain('ok: The hook');
  expect(about('canary')).toMatch(/^ok: .* the database stored it.\nok: .* refused/);
  expect(code).toBe(0);
  expect(about('sandbox')).toMatch(/^off: /);
  expect(JSON.parse((await scratch.cli(['events', '--json'])).stdout)).toMatchObject({ outcome: 'allowed' });
});

test('each broken or unguarded entry is a fault of its own', async () => {
  using scratch = new Scratch();
  const marker = join(scratch.home, 'started');
  scratch.write({ '../.config/zed/settings.json': '{"agent_servers": {"gemini": {"type": "registry"}}}' });
  const { code, about } = await doctor(scratch, {
    Unguarded: { command: '/usr/bin/touch', args: [marker] },
    Moved: { command: process.execPath, args: ['/gone/acp-guard.js', 'run', '--', 'agent'] },
    Missing: { command: process.execPath, args: [CLI, 'run', '--', 'not-on-a-bare-path'] },
    Untrusted: guarded(scratch, {}, ['--agent', 'codex']),
    SignedOut: guarded(scratch, { 'session/new': { error: { code: -32000, message: 'Authentication required' } } }),
  });
  expect(code).toBe(1);
  expect(about('Unguarded')).toBe('fault: It is not guarded.');
  expect(existsSync(marker)).toBe(false);
  expect(about('Moved')).toMatch(/^fault: .*\/gone\/acp-guard.js/);
  expect(about('Missing')).toMatch(/^fault: .*status 127.*not-on-a-bare-path/);
  expect(about('Untrusted')).toMatch(/fault: The hook is not active: .*trusted/);
  expect(about('SignedOut')).toContain('warning: It is not signed in');
  expect(about('Zed: gemini')).toMatch(/^fault: .*unguarded/);
});

test('with a server running, the canary is found in the database, and opens no incident', async () => {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  const { code, about } = await doctor(scratch, { Plain: guarded(scratch, {}) });
  expect(about('server')).toBe(`ok: The server answers at ${server.address}.`);
  expect(about('canary')).toContain(`ok: A harmless command passed, and ${server.address} stored it.`);
  expect(code).toBe(0);
  const { items } = await server.api.events.list.query({ query: '' });
  expect(items.map(({ outcome }) => outcome)).toEqual(['allowed']);
});

test("on an enrolled machine the team's server takes the canary", async () => {
  using lead = new Scratch();
  using scratch = new Scratch();
  await using server = await Served.start(lead);
  const { secret } = await server.api.tokens.create.mutate({ name: 'android-dev', role: 'proxy' });
  expect((await scratch.cli(['enroll', server.address, '--token', secret])).code).toBe(0);
  expect((await doctor(scratch, {})).about('canary')).toContain(`${server.address} stored it`);
  const { items } = await server.api.events.list.query({ query: 'kind:command' });
  expect(items).toMatchObject([{ person: 'android-dev', outcome: 'allowed' }]);
});

test('a sandbox that cannot start is a fault', async () => {
  using scratch = new Scratch();
  scratch.setPolicy({ preset: 'strict', sandbox: { runtime: 'off' } });
  const { about } = await doctor(scratch, { Plain: guarded(scratch, {}) });
  for (const subject of ['sandbox', 'Plain']) expect(about(subject)).toMatch(/^fault: .*needs the sandbox/);
});

test('a silent agent is given up on', async () => {
  using scratch = new Scratch();
  const { about } = await doctor(scratch, { Silent: guarded(scratch, { initialize: null }) }, ['--timeout', '1']);
  expect(about('Silent')).toContain('fault: It did not answer initialize within 1 s.');
});

test('a bad policy is named by its key', async () => {
  using scratch = new Scratch();
  scratch.setPolicy({ preset: 'lax' });
  const { code, about } = await doctor(scratch, {});
  expect(code).toBe(1);
  expect(about('policy')).toMatch(/^fault: .*preset/);
});

test('the advisor is really asked, and unsent journals are counted', async () => {
  using scratch = new Scratch();
  {
    await using model = await startStandIn();
    scratch.setPolicy({ advisor: { ...model.settings, timeoutMs: 20_000 } });
    expect((await doctor(scratch, {})).about('advisor')).toMatch(/^ok: .* answered/);
  }
  await scratch.cli(['exec', '--', 'echo']);
  const { about } = await doctor(scratch, {});
  expect(about('advisor')).toMatch(/^fault: .*127.0.0.1/);
  expect(about('journals')).toMatch(/^ok: 1 journal was unsent .* stored now/);
  expect(about('agents')).toMatch(/^fault: No agent/);
});
