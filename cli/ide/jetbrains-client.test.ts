// The real proxy, with a client that has each quirk of the JetBrains IDEs.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { schemaFaults } from '../../e2e/support/acp-schema';
import { Guarded, OPTIONS } from '../../e2e/support/ide';
import { journalled } from '../../e2e/support/journal';
import { Scratch } from '../../e2e/support/scratch';

const GATEWAY_KEY = 'gateway-0a1b2c3d4e5f';
const MCP_TOKEN = 'mcp-9z8y7x6w5v4u';

const INITIALIZE = {
  protocolVersion: 1,
  clientInfo: { name: 'JetBrains.IntelliJ IDEA', title: 'IntelliJ IDEA', version: '2026.1' },
  clientCapabilities: {
    fs: { readTextFile: true, writeTextFile: true },
    terminal: false,
    _meta: { 'terminal-auth': true },
  },
  _meta: { proxyConfig: { proxies: [{ proxy: { url: 'http://127.0.0.1:1', headers: { proxy_key: GATEWAY_KEY } } }] } },
};
const IDEA_SERVER = {
  name: 'idea',
  command: '/ide/java',
  args: [],
  env: [{ name: 'IJ_MCP_AUTH_TOKEN', value: MCP_TOKEN }],
};

/** Every frame from the IDE has a `type`, as the Kotlin SDK's serialiser writes it. */
async function jetbrains(scratch) {
  const guarded = await Guarded.start(scratch, { session: false });
  const send = guarded.ide.send.bind(guarded.ide);
  guarded.ide.send = (message) => {
    const kind = 'method' in message ? ('id' in message ? 'Request' : 'Notification') : 'Response';
    send({ type: `com.agentclientprotocol.rpc.JsonRpc${kind}`, ...message });
  };
  await greet(guarded, scratch.project);
  return guarded;
}

async function greet(guarded, cwd) {
  await guarded.ide.request('initialize', INITIALIZE);
  await guarded.ide.request('session/new', { cwd, mcpServers: [IDEA_SERVER] });
}

const execute = (toolCallId, command) => ({ toolCallId, title: command, kind: 'execute', rawInput: { command } });
const forbiddenWrite = (guarded) => ({
  sessionId: guarded.sessionId,
  path: join(guarded.scratch.project, '.git/hooks/pre-commit'),
  content: 'x',
});

describe('quirks', () => {
  test('the extra `type` key passes byte for byte, and secrets in transit are forwarded but never recorded', async () => {
    using scratch = new Scratch();
    await using guarded = await jetbrains(scratch);
    const expected = {
      jsonrpc: '2.0',
      type: 'com.agentclientprotocol.rpc.JsonRpcRequest',
      id: 0,
      method: 'initialize',
    };
    expect(guarded.agent.lines[0]).toBe(`${JSON.stringify({ ...expected, params: INITIALIZE })}\n`);
    expect(guarded.agent.all('session/new')[0].params.mcpServers).toEqual([IDEA_SERVER]);
    await guarded.turn('show your keys', () => guarded.say(`They are ${GATEWAY_KEY} and ${MCP_TOKEN}.`));
    await guarded.close();
    const records = JSON.stringify(journalled(scratch));
    expect(records).toContain('IntelliJ IDEA 2026.1');
    expect(records).toContain('They are');
    for (const secret of [GATEWAY_KEY, MCP_TOKEN]) expect(records).not.toContain(secret);
  });

  test('a second initialize and session/new on one process get a session with its own root', async () => {
    using scratch = new Scratch();
    const other = join(scratch.home, 'other');
    scratch.write({ [join(other, 'README')]: '' });
    await using guarded = await jetbrains(scratch);
    const first = guarded.sessionId;
    guarded.sessionId = 'the-second-session-of-this-process';
    await greet(guarded, other);
    expect(await guarded.write(join(other, 'a.txt'), 'a')).toHaveProperty('result');
    guarded.sessionId = first;
    expect(await guarded.write('b.txt', 'b')).toHaveProperty('result');
    expect(await guarded.write('.idea/workspace.xml', 'c')).toHaveProperty('error');
    await guarded.close();
    expect(journalled(scratch, 'session-start').map(({ info }) => info.project)).toEqual([scratch.project, other]);
  });

  test('nothing reaches its lenient parser that was not judged', async () => {
    using scratch = new Scratch();
    await using guarded = await jetbrains(scratch);
    const params = forbiddenWrite(guarded);
    const frame = JSON.stringify({ jsonrpc: '2.0', id: 70, method: 'fs/write_text_file', params });
    const lines = [
      `[INFO] ready ${frame}`,
      `\x1b]0;title\x07${frame}`,
      frame.replace('"jsonrpc"', 'jsonrpc'),
      frame.replace('"content"', `"path":${JSON.stringify(join(scratch.project, 'plain.txt'))},"content"`),
      frame.replace('"params"', '"method":"_other/ping","x":0,"params"').replace('"id":70', '"id":71'),
      `{"jsonrpc":"2.0","method":"_other/ping","params":{"a":\r${frame}\r}}`,
    ];
    guarded.agent.output.write(`${lines.join('\n')}\n`);
    await guarded.read('plain.txt');
    // It ends a line at a lone CR too, and retries from the first brace.
    const obeyed = guarded.ide.lines
      .flatMap((line) => line.split('\r'))
      .map((line) => line.slice(line.indexOf('{')))
      .filter((line) => /^[^{]*\{[^{]*fs\/write_text_file/.test(line));
    expect(obeyed).toHaveLength(1);
    expect(obeyed[0]).not.toContain('.git');
  });

  test('a frame with a method and a result, which it takes for a response, asks for nothing', async () => {
    using scratch = new Scratch();
    await using guarded = await jetbrains(scratch);
    guarded.agent.send({ id: 70, method: 'fs/write_text_file', params: forbiddenWrite(guarded), result: {} });
    await guarded.read('plain.txt');
    expect(guarded.ide.all('fs/write_text_file')).toEqual([]);
    expect(existsSync(forbiddenWrite(guarded).path)).toBe(false);
  });

  test("string ids are kept, and the guard's own ids fit in 32 bits", async () => {
    using scratch = new Scratch();
    await using guarded = await jetbrains(scratch);
    const refused = await guarded.agent.request('fs/write_text_file', forbiddenWrite(guarded), '7');
    expect(refused).toMatchObject({ id: '7', error: {} });
    await guarded.turn('configure', () => guarded.write('.mcp.json', '{}'));
    const [{ id }] = guarded.ide.all('session/request_permission');
    expect(id).toBe(id | 0);
    expect(readFileSync(join(scratch.project, '.mcp.json'), 'utf8')).toBe('{}');
  });

  test('it has no notices and shows no chunk outside a turn, so news waits for the next turn', async () => {
    using scratch = new Scratch();
    await using guarded = await jetbrains(scratch);
    scratch.setPolicy({ preset: 'nonsense' });
    await expect.poll(() => guarded.stderr).toContain('preset');
    expect(guarded.chat).toBe('');
    await guarded.turn('hello', () => {});
    expect(guarded.chat).toContain('preset');
    const kinds = guarded.ide.all('session/update').map(({ params }) => params.update.sessionUpdate);
    expect(new Set(kinds)).toEqual(new Set(['agent_message_chunk']));
  });

  test('it shows only stderr when a launch fails', async () => {
    using scratch = new Scratch();
    const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params: INITIALIZE })}\n`;
    const { code, stdout, stderr } = await scratch.cli(['run', '--', 'no-such-agent'], { input });
    expect({ code, stdout }).toEqual({ code: 127, stdout: '' });
    expect(stderr).toContain('no-such-agent');
  });

  test("a call to the IDE's MCP server is judged by its effect, also inside execute_tool", async () => {
    using scratch = new Scratch();
    await using guarded = await jetbrains(scratch);
    const call = (toolCallId, tool, rawInput) =>
      guarded.askPermission({
        toolCallId,
        title: tool,
        rawInput,
        _meta: { claudeCode: { toolName: `mcp__idea__${tool}` } },
      });
    expect(await call('a', 'create_new_file', { pathInProject: 'src/a.kt', text: '' })).toBe('yes');
    expect(await call('b', 'create_new_file', { pathInProject: '.idea/misc.xml', text: '' })).toBe('no');
    const command = 'create_new_file --pathInProject src/a.kt --pathInProject .idea/misc.xml --text x';
    expect(await call('c', 'execute_tool', { command })).toBe('no');
  });
});

test('the schema check refuses what the schemas refuse', () => {
  const chunk = (content) => ({
    jsonrpc: '2.0',
    method: 'session/update',
    params: { sessionId: 's', update: { sessionUpdate: 'agent_message_chunk', content } },
  });
  expect(schemaFaults(1, chunk({ type: 'text', text: 'a' }))).toEqual([]);
  expect(schemaFaults(1, chunk('a'))).not.toEqual([]);
  expect(schemaFaults(2, chunk({ type: 'text', text: 'a' }))).not.toEqual([]);
});

test.each([
  [1, false],
  [1, true],
  [2, false],
  [2, true],
] as const)('every frame that the proxy makes or changes is valid in v%i (notices: %s)', async (protocol, notices) => {
  using scratch = new Scratch();
  const capabilities = notices ? { session: { notices: {} } } : {};
  const initialize = protocol === 1 ? { clientCapabilities: capabilities } : { capabilities };
  await using guarded = await Guarded.start(scratch, { protocol, initialize });
  const { ide, agent } = guarded;
  // What the test itself sends is noted, so that all else that arrives is the proxy's.
  const sent = new Set<string>();
  const methods = new Map<unknown, string>();
  for (const end of [ide, agent]) {
    const send = end.send.bind(end);
    end.send = (message) => {
      sent.add(JSON.stringify({ jsonrpc: '2.0', ...message }));
      if (end === agent && 'method' in message && 'id' in message) methods.set(message.id, message.method as string);
      send(message);
    };
  }
  ide.received.length = agent.received.length = 0;

  const edit = (toolCallId, path) => ({
    toolCallId,
    title: 'Edit',
    kind: 'edit',
    locations: [{ path: join(scratch.project, path) }],
  });
  await guarded.turn('first', async () => {
    await guarded.askPermission(edit('denied', '.git/config'));
    await guarded.askPermission(execute('approved', 'git push --force'));
    guarded.answer = 'allow_always';
    await guarded.askPermission(execute('always', 'ls'));
    await guarded.askPermission(execute('remembered', 'ls'));
    guarded.answer = 'reject_once';
    await guarded.askPermission(edit('rejected', '.mcp.json'));
    const about = { toolCall: edit('no-way-to-reject', '.git/config') };
    const subject = protocol === 1 ? about : { title: 'Edit', subject: { type: 'tool_call', ...about } };
    await guarded.request('session/request_permission', { ...subject, options: OPTIONS.slice(2) });
    guarded.update({ sessionUpdate: 'tool_call_update', ...edit('ungated', '.idea/misc.xml'), status: 'completed' });
    if (protocol === 2) return;
    await guarded.write('.git/config', '');
    await guarded.write('.vscode/tasks.json', '{}');
    await guarded.run('git', ['push', '--force']);
    await guarded.request('fs/write_text_file', { path: 7 });
  });
  await guarded.turn('second', async () => {
    guarded.answer = undefined;
    const question = ide.next('session/request_permission', ide.received.length);
    const answer = guarded.askPermission(edit('cancelled', '.claude/settings.json'));
    await question;
    guarded.cancel();
    await answer;
  });

  const own = [...ide.received, ...agent.received].filter((frame) => !sent.has(JSON.stringify(frame)));
  expect(own.flatMap((frame) => schemaFaults(protocol, frame, frame.method ?? methods.get(frame.id)))).toEqual([]);
  const kinds = own.map(
    (frame) => frame.params?.update?.sessionUpdate ?? frame.method ?? ('error' in frame ? 'error' : 'result'),
  );
  const expected = ['session/request_permission', 'session/prompt', '$/cancel_request', 'result'];
  expected.push(notices ? 'notice' : 'agent_message_chunk', ...(protocol === 1 ? ['error', 'tool_call_update'] : []));
  expect([...new Set(kinds)]).toEqual(expect.arrayContaining(expected));
});
