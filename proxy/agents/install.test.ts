import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { claudeHandler, hookOf } from '../../e2e/support/hook';
import { Guarded } from '../../e2e/support/ide';
import { journalled } from '../../e2e/support/journal';
import { Scratch } from '../../e2e/support/scratch';

const as = (kind, options = {}) => ({ args: ['--agent', kind], ...options });
const bash = (guarded, command, more = {}) => ({
  session_id: guarded.sessionId,
  tool_use_id: 'call-1',
  tool_name: 'Bash',
  tool_input: { command },
  ...more,
});

describe('Claude', () => {
  test("gets the hook in every way of opening a session, beside the client's own _meta and hooks", async () => {
    using scratch = new Scratch();
    const own = { matcher: 'Bash', hooks: [{ type: 'command', command: 'lint' }] };
    scratch.write({ 'own.json': JSON.stringify({ model: 'opus', hooks: { PreToolUse: [own] } }) });
    await using guarded = await Guarded.start(scratch, as('claude'));
    const _meta = { trace: 1, claudeCode: { options: { maxTurns: 3, settings: 'own.json' } } };
    for (const method of ['session/load', 'session/resume', 'session/fork']) {
      guarded.agent.handlers[method] = () => ({});
      await guarded.ide.request(method, { sessionId: guarded.sessionId, cwd: scratch.project, _meta });
      const settings = {
        model: 'opus',
        disableAllHooks: false,
        allowedHttpHookUrls: ['*'],
        hooks: { PreToolUse: [own, { hooks: [{ type: 'http' }] }] },
      };
      expect(guarded.agent.all(method)[0].params._meta).toMatchObject({
        trace: 1,
        claudeCode: { options: { maxTurns: 3, settings } },
      });
    }
  });

  test("does not widen the user's list of hook addresses", async () => {
    using scratch = new Scratch();
    scratch.write({ '../.claude/settings.json': '{"allowedHttpHookUrls": []}' });
    await using guarded = await Guarded.start(scratch, as('claude'));
    const { settings } = guarded.agent.all('session/new')[0].params._meta.claudeCode.options;
    expect(settings.allowedHttpHookUrls).toEqual([expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/\*$/)]);
  });

  test('is asked about once when a call passes the hook and a permission request', async () => {
    using scratch = new Scratch();
    scratch.write({ 'notes/a.txt': 'work' });
    await using guarded = await Guarded.start(scratch, as('claude'));
    await guarded.turn('Tidy', async () => {
      const toolCall = { toolCallId: 'call-1', name: 'Bash', kind: 'execute', rawInput: { command: 'rm -r notes' } };
      guarded.update({ sessionUpdate: 'tool_call', ...toolCall });
      expect(await hookOf(guarded)(bash(guarded, 'rm -r notes'))).toMatchObject({ permissionDecision: 'allow' });
      expect(await guarded.askPermission(toolCall)).toBe('yes');
    });
    expect(guarded.ide.all('session/request_permission')).toHaveLength(1);
    expect(journalled(scratch, 'action')).toHaveLength(1);
  });

  test("has a command judged in its shell's present folder", async () => {
    using scratch = new Scratch();
    await using guarded = await Guarded.start(scratch, as('claude'));
    const answer = await hookOf(guarded)(
      bash(guarded, 'echo x > pre-commit', { cwd: `${scratch.project}/.git/hooks` }),
    );
    expect(answer).toMatchObject({
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringContaining('.git'),
    });
  });
});

describe('the hook server', () => {
  test('wants the token, and refuses a call that it cannot read', async () => {
    using scratch = new Scratch();
    await using guarded = await Guarded.start(scratch, as('claude'));
    const { url, headers } = claudeHandler(guarded.agent.all('session/new')[0]);
    expect((await fetch(url, { method: 'POST', body: '{}' })).status).toBe(401);
    expect(
      (await fetch(url, { method: 'POST', headers: { authorization: `${headers.Authorization.slice(0, -1)}!` } }))
        .status,
    ).toBe(401);
    for (const body of ['{"tool_name":', '[]', '{}', ' '.repeat(65 * 2 ** 20)]) {
      const { hookSpecificOutput } = await (await fetch(url, { method: 'POST', headers, body })).json();
      expect(hookSpecificOutput.permissionDecision).toBe('deny');
    }
  });

  test.each(['cancel', 'the end of the turn', 'the agent hanging up'])(
    'withdraws its question on %s',
    async (cause) => {
      using scratch = new Scratch();
      scratch.write({ 'notes/a.txt': 'work' });
      await using guarded = await Guarded.start(scratch, as('codex'));
      guarded.answer = undefined;
      const hangUp = new AbortController();
      const { answer } = await guarded.turn('Tidy', async () => {
        const answer = hookOf(guarded)(bash(guarded, 'rm -r notes'), hangUp.signal).catch(() => ({
          permissionDecision: 'deny',
        }));
        await guarded.ide.next('session/request_permission');
        if (cause === 'cancel') guarded.cancel();
        if (cause === 'the agent hanging up') hangUp.abort();
        if (cause !== 'the end of the turn') await guarded.ide.next('$/cancel_request');
        return { answer };
      });
      expect(await answer).toMatchObject({ permissionDecision: 'deny' });
      expect(journalled(scratch, 'answer')).toMatchObject([{ answer: 'cancelled' }]);
    },
  );
});

describe('Codex', () => {
  test("keeps the user's configuration, hooks and proxy exceptions", async () => {
    using scratch = new Scratch();
    const own = {
      model: 'm',
      features: { apps: false },
      mcp_servers: { jira: {} },
      hooks: { PreToolUse: [{ matcher: 'x' }] },
    };
    await using guarded = await Guarded.start(
      scratch,
      as('codex', { env: { CODEX_CONFIG: JSON.stringify(own), no_proxy: '.corp' } }),
    );
    const config = JSON.parse(guarded.launch.env.CODEX_CONFIG);
    expect(config).toMatchObject({ ...own, hooks: { PreToolUse: [{ matcher: 'x' }, { matcher: '.*' }] } });
    expect(Object.keys(config.hooks.state)).toEqual([expect.stringContaining(':pre_tool_use:1:0')]);
    expect(guarded.launch.env.NO_PROXY).toBe('.corp,127.0.0.1');
  });

  test('is not started with a configuration that cannot take the hook', async () => {
    using scratch = new Scratch();
    const { code, stderr } = await scratch.cli(['run', '--', 'codex-acp'], { env: { CODEX_CONFIG: '{"model":' } });
    expect([code, stderr]).toEqual([1, expect.stringContaining('CODEX_CONFIG is not a JSON object')]);
  });

  test.each([
    ['trusted', 'active'],
    ['untrusted', 'inactive'],
  ])('that lists the hook as %s has it %s, in the record and the chat', async (trustStatus, hook) => {
    using scratch = new Scratch();
    await using guarded = await Guarded.start(scratch, as('codex'));
    const [{ trusted_hash }] = Object.values(JSON.parse(guarded.launch.env.CODEX_CONFIG).hooks.state);
    const { id } = await guarded.agent.next('_codex/hooks/list');
    guarded.agent.send({ id, result: { hooks: [{ currentHash: trusted_hash, trustStatus }] } });
    expect((await guarded.ide.request('_acp-guard/hook', { sessionId: guarded.sessionId })).result).toMatchObject({
      hook,
    });
    await guarded.turn('Go', () => {});
    await guarded.close();
    expect(guarded.chat.includes('is not active')).toBe(hook === 'inactive');
    expect(journalled(scratch).findLast(({ info }) => info?.coverage).info.coverage.hook).toBe(hook);
  });
});

describe('OpenCode', () => {
  const pluginOf = ({ launch }) => JSON.parse(launch.env.OPENCODE_CONFIG_CONTENT).plugin;

  test("gets a plugin that throws the reason, for a subagent's call to an MCP tool too", async () => {
    using scratch = new Scratch();
    scratch.setPolicy({ mcpTools: { 'build_farm/wipe_*': 'deny' } });
    await using guarded = await Guarded.start(
      scratch,
      as('opencode', { env: { OPENCODE_CONFIG_CONTENT: '{"plugin": ["own"], /* mine */}' } }),
    );
    expect(pluginOf(guarded)[0]).toBe('own');
    const client = {
      session: {
        get: async ({ path }) => ({ data: { parentID: path.id === 'child' ? guarded.sessionId : undefined } }),
      },
      mcp: { status: async () => ({ data: { build: {}, build_farm: {} } }) },
    };
    const plugin = await (await import(pluginOf(guarded)[1])).AcpGuard({ client, directory: scratch.project });
    const call = (tool, args) => plugin['tool.execute.before']({ tool, sessionID: 'child', callID: tool }, { args });
    await call('bash', { command: 'ls' });
    await expect(call('write', { filePath: '.git/config', content: '' })).rejects.toThrow('Blocked by acp-guard');
    await expect(call('build_farm_wipe_cache', {})).rejects.toThrow('build_farm/wipe_cache');
    await guarded.close();
    await expect(call('bash', { command: 'ls' })).rejects.toThrow();
  });

  test('leaves no file behind, and the next launch clears up after one that was killed', async () => {
    using scratch = new Scratch();
    const killed = await Guarded.start(scratch, as('opencode'));
    killed.proxy.kill('SIGKILL');
    await once(killed.proxy, 'exit');
    expect(existsSync(new URL(pluginOf(killed)[0]))).toBe(true);
    await (await Guarded.start(scratch, as('opencode'))).close();
    await killed.close();
    expect(readdirSync(scratch.env.TMPDIR)).toEqual([]);
  });
});

test('what an agent says of itself installs nothing', async () => {
  using scratch = new Scratch();
  await using guarded = await Guarded.start(scratch, { session: false });
  guarded.agent.handlers.initialize = () => ({
    protocolVersion: 1,
    agentInfo: { name: '@agentclientprotocol/claude-agent-acp' },
  });
  await guarded.ide.request('initialize', { protocolVersion: 1 });
  await guarded.ide.request('session/new', { cwd: scratch.project });
  expect(guarded.agent.all('session/new')[0].params).toEqual({ cwd: scratch.project });
});
