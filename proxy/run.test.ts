import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { Guarded } from '../e2e/support/ide';
import { journalled } from '../e2e/support/journal';
import { CLI, Scratch } from '../e2e/support/scratch';

const node = process.execPath;
const PRINT_ARGS = 'console.log(JSON.stringify({method:"args",params:process.argv.slice(2)}))';

// A zombie has ended too: it only waits for a parent that a container may not provide.
const isAlive = (pid) => /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout);

test("the agent's exit code, stderr and last words are kept", async () => {
  using scratch = new Scratch();
  const script = `printf '{"method":"bye"}'; echo trouble >&2; exit 7`;
  expect(await scratch.cli(['run', '--', 'sh', '-c', script])).toEqual({
    code: 7,
    stdout: '{"method":"bye"}\n',
    stderr: 'trouble\n',
  });
  expect(statSync(scratch.data).mode & 0o777).toBe(0o700);
});

test('a missing agent is named', async () => {
  using scratch = new Scratch();
  const { code, stdout, stderr } = await scratch.cli(['run', '--', 'no-such-agent', '--acp']);
  expect([code, stdout]).toEqual([127, '']);
  expect(stderr).toContain('Cannot start no-such-agent: no such program');
});

test('without an agent it says how to name one', async () => {
  using scratch = new Scratch();
  expect(await scratch.cli(['run'])).toMatchObject({ code: 2, stderr: expect.stringContaining('ACP_TARGET_CMD') });
});

test.each([
  ['print.js "two words" C:\\dir', [], ['two words', 'C:\\dir']],
  ['["print.js", "a \\"b\\""]', [], ['a "b"']],
  ['print.js', ['--login'], ['--login']],
])('ACP_TARGET_ARGS=%s names the agent', async (args, appended, expected) => {
  using scratch = new Scratch();
  scratch.write({ 'print.js': PRINT_ARGS });
  const { stdout } = await scratch.cli(['run', ...appended], { env: { ACP_TARGET_CMD: node, ACP_TARGET_ARGS: args } });
  expect(JSON.parse(stdout).params).toEqual(expected);
});

test('a bad policy stops the launch and names the key', async () => {
  using scratch = new Scratch();
  scratch.setPolicy({ advisor: { threshold: 75 } });
  const { code, stderr } = await scratch.cli(['run', '--', 'touch', 'started']);
  expect([code, existsSync(`${scratch.project}/started`)]).toEqual([1, false]);
  expect(stderr).toContain('advisor.threshold');
});

test('a running proxy follows the policy, and keeps the last good one', async () => {
  using scratch = new Scratch();
  await using guarded = await Guarded.start(scratch);
  scratch.setPolicy({ paths: [{ pattern: 'a.txt', write: 'deny' }] });
  await expect.poll(async () => (await guarded.write('a.txt', '')).error).toBeDefined();
  scratch.setPolicy({ paths: 'none' });
  await expect.poll(() => guarded.stderr).toContain('last good policy');
  expect((await guarded.write('a.txt', '')).error).toBeDefined();
});

test("the advisor's key stays out of the agent's environment", async () => {
  using scratch = new Scratch();
  const env = { ACP_GUARD_ADVISOR_KEY: 'made-up-1', TYPESAFE_API_KEY: 'made-up-2', KEPT: 'yes' };
  await using guarded = await Guarded.start(scratch, { env });
  expect(guarded.launch.env.KEPT).toBe('yes');
  expect(JSON.stringify(guarded.launch.env)).not.toContain('made-up');
});

const STUBBORN = `
  const { spawn } = require('node:child_process');
  const sleeper = (options) => spawn('/bin/sleep', ['300'], { stdio: 'ignore', ...options }).pid;
  console.log(JSON.stringify({ method: 'pids', params: [process.pid, sleeper({ env: {} }), sleeper({ detached: true })] }));
  process.on('SIGTERM', () => {});
  process.stdin.on('data', () => process.exit(3));
  setInterval(() => {}, 1000);`;

test.concurrent.for([
  ['the agent exits', (proxy) => proxy.stdin.write('{"method":"leave"}\n')],
  ['the IDE closes its end', (proxy) => proxy.stdin.end()],
  ['the proxy is told to stop', (proxy) => proxy.kill('SIGTERM')],
  ['the proxy is killed', (proxy) => proxy.kill('SIGKILL')],
])("nothing of the agent's tree is left when %s", async ([, end], { expect }) => {
  using scratch = new Scratch();
  const proxy = scratch.spawn(['run', '--', node, '-e', STUBBORN]);
  const [line] = await once(createInterface(proxy.stdout), 'line');
  const pids = JSON.parse(line).params;
  expect(pids.filter(isAlive)).toHaveLength(3);
  end(proxy);
  await once(proxy, 'exit');
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
});

test.runIf(process.platform === 'linux')('a terminal is handed straight to the agent, for its login', () => {
  using scratch = new Scratch();
  scratch.write({ 'login.sh': 'test -t 0 && test -t 1 && echo "signed in $1" > result; exit 4' });
  const options = { cwd: scratch.project, env: scratch.env };
  const { status } = spawnSync(
    'script',
    ['-qec', `'${node}' '${CLI}' run -- sh login.sh --login`, '/dev/null'],
    options,
  );
  expect([status, readFileSync(`${scratch.project}/result`, 'utf8')]).toEqual([4, 'signed in --login\n']);
});

test('a session is recorded from its start to its end', async () => {
  using scratch = new Scratch();
  const mcpServers = [
    { name: 'idea', command: 'x', args: [], env: [{ name: 'IJ_MCP_AUTH_TOKEN', value: 'f00dfeed4242' }] },
  ];
  const _meta = { proxyConfig: { proxies: [{ proxy: { headers: { proxy_key: 'c0ffee777777' } } }] } };
  await using guarded = await Guarded.start(scratch, { initialize: { _meta }, session: { mcpServers } });
  await guarded.turn('Fix the build', () => {
    guarded.update({ sessionUpdate: 'plan', entries: [{ content: 'Look', status: 'pending', priority: 'high' }] });
    for (const text of ['I found f00dfe', 'ed4242 and ', 'c0ffee777777.']) guarded.say(text);
    guarded.update({ sessionUpdate: 'current_mode_update', currentModeId: 'plan' });
  });
  await guarded.close();

  expect(guarded.agent.lines.join('')).toMatch(/c0ffee777777.*f00dfeed4242/s);
  const records = journalled(scratch);
  expect(JSON.stringify(records)).not.toMatch(/f00dfe|c0ffee/);
  expect(records.filter(({ type }) => type !== 'message')).toMatchObject([
    {
      type: 'session-start',
      info: { project: scratch.project, ide: 'test-ide 1.0.0', mcpServers: ['idea'], coverage: { hook: 'none' } },
    },
    { type: 'prompt', text: 'Fix the build' },
    { type: 'plan', entries: [{ text: 'Look', status: 'pending' }] },
    { type: 'session-update', info: { mode: 'plan' } },
    { type: 'turn-end', stopReason: 'end_turn' },
    { type: 'session-end', exitCode: 0 },
  ]);
  expect(new Set(journalled(scratch, 'message').map(({ event }) => event)).size).toBe(1);
});

test('a loaded session continues the same record, without its replay', async () => {
  using scratch = new Scratch();
  await using first = await Guarded.start(scratch);
  await first.turn('One', () => first.say('First answer.'));
  await first.close();

  await using second = await Guarded.start(scratch, { session: false });
  second.sessionId = first.sessionId;
  second.agent.handlers['session/load'] = () => {
    second.say('First answer.');
    second.update({
      sessionUpdate: 'tool_call',
      toolCallId: 'old',
      kind: 'read',
      status: 'completed',
      locations: [{ path: '.env' }],
    });
    return {};
  };
  await second.ide.request('session/load', { sessionId: first.sessionId, cwd: scratch.project, mcpServers: [] });
  await second.turn('Two', () => second.say('Second answer.'));
  await second.close();

  expect(second.chat).toBe('First answer.Second answer.');
  expect(
    journalled(scratch, 'message')
      .map(({ text }) => text)
      .join(''),
  ).toBe('First answer.Second answer.');
  expect(journalled(scratch, 'action')).toEqual([]);
  expect(new Set(journalled(scratch).map(({ session }) => session)).size).toBe(1);
});
