import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Endpoint } from '../../e2e/support/endpoint';
import { journalled } from '../../e2e/support/journal';
import { REPOSITORY, Scratch } from '../../e2e/support/scratch';
import { PLACES } from '../policy/places';

const AGENT = [process.execPath, join(REPOSITORY, 'e2e/support/script-agent.mjs')];
const missing = ['bwrap', 'socat', 'rg', 'curl'].filter((name) => spawnSync('which', [name]).status !== 0);
if (missing.length > 0) console.warn(`Skipping the sandbox's tests: install ${missing.join(', ')} to run them.`);

async function start(scratch, sandbox, { env, cwd = scratch.project, session } = {}) {
  scratch.setPolicy({ sandbox: { runtime: 'os', ...sandbox } });
  const proxy = scratch.spawn(['run', '--', ...AGENT], { env, cwd });
  proxy.stderr.pipe(process.stderr);
  const closed = once(proxy, 'close');
  const ide = new Endpoint(proxy.stdout, proxy.stdin);
  await ide.request('initialize', { protocolVersion: 1 });
  const opened = await ide.request('session/new', { cwd, mcpServers: [], ...session });
  const close = async () => {
    proxy.stdin.end();
    await closed;
  };
  const run = async (text, method = 'session/prompt') =>
    (await ide.request(method, { sessionId: 'script', prompt: [{ type: 'text', text }] })).result._meta;
  return { proxy, ide, opened, run, close, [Symbol.asyncDispose]: close };
}

async function listen(tls) {
  const keys = [];
  const handle = (request, response) => {
    keys.push(request.headers.authorization);
    response.end('reached');
  };
  const server = (tls ? createSecureServer(tls, handle) : createServer(handle)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  const host = `127.0.0.1:${port}`;
  return { keys, port, host, url: `${tls ? 'https' : 'http'}://${host}/`, [Symbol.dispose]: () => server.close() };
}

function project() {
  const scratch = new Scratch();
  scratch.write({
    'a.txt': 'a',
    'app/[id]/.mcp.json': '{}',
    'fixture.pem': 'tracked',
    '../.ssh/id_ed25519': 'private-key',
  });
  scratch.git('add', '-A');
  scratch.git('commit', '-qm', 'Start');
  return scratch;
}

const GIT_WORK = `set -e; g() { git -c user.name=dev -c user.email=dev@example.com "$@"; }
  echo b > b.txt; g add -A; g commit -qm Work; g switch -qc topic; echo c >> a.txt; g stash -q; g stash pop -q; g commit -qam More`;
const sandboxed = (scratch) => journalled(scratch, 'action').filter(({ gate }) => gate === 'sandbox');

describe.skipIf(missing.length > 0)('in the OS sandbox', () => {
  test('a script cannot write outside, plant a hook or read a key, and the attempts are events', async () => {
    using scratch = project();
    scratch.write({ '../.codex/auth.json': 'other-key', '../.jetbrains/acp.json': 'entry-key' });
    await using agent = await start(scratch, {});
    for (const path of [
      '~/outside.txt',
      '~/outside.txt',
      '.git/hooks/pre-commit',
      '.git/config',
      "'app/[id]/.mcp.json'",
    ]) {
      expect(await agent.run(`echo x >> ${path}`), path).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('Read-only'),
      });
    }
    expect((await agent.run('mv .git moved')).code).not.toBe(0);
    const secrets = '~/.ssh/id_ed25519 ~/.acp-guard/policy.json ~/.codex/auth.json ~/.jetbrains/acp.json';
    expect((await agent.run(`cat ${secrets} fixture.pem`)).stdout).toBe('tracked');
    await agent.close();

    const outside = sandboxed(scratch).filter(({ verdict }) => verdict.target === `${scratch.home}/outside.txt`);
    expect(outside).toMatchObject([{ layer: 'sandbox', outcome: 'prevented' }]);
    expect(journalled(scratch, 'repeat')).toContainEqual(
      expect.objectContaining({ event: outside[0].event, count: 2 }),
    );
    expect(journalled(scratch, 'session-start')[0].info.coverage.sandbox).toBe('os');
  });

  test.each(['the project', 'a worktree'])('ordinary work succeeds in %s, and raises nothing', async (where) => {
    using scratch = project();
    const cwd = where === 'a worktree' ? `${scratch.home}/tree` : scratch.project;
    if (where === 'a worktree') scratch.git('worktree', 'add', '-q', cwd);
    await using agent = await start(scratch, {}, { cwd });
    const script = `${GIT_WORK}; mkdir -p ~/.npm/x "$PWD/build/y"; touch "$(mktemp)"; g status --porcelain; g show --stat --format= HEAD~`;
    expect(await agent.run(script)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^ b.txt .*\n 1 file changed/),
    });
    await agent.close();
    expect(sandboxed(scratch)).toEqual([]);
  });

  test('nothing is left in the project, or running, after SIGKILL', async () => {
    using scratch = project();
    const files = () => readdirSync(scratch.project, { recursive: true }).sort();
    const before = files();
    await using agent = await start(scratch, {});
    const running = () => execFileSync('ps', ['axww', '-o', 'args='], { encoding: 'utf8' }).includes(scratch.folder);
    expect(running()).toBe(true);
    agent.proxy.kill('SIGKILL');
    await expect.poll(running).toBe(false);
    expect(files()).toEqual(before);
  });

  test('listed hosts are reached; others are a question in a turn and refused outside one', async () => {
    using scratch = project();
    using listed = await listen();
    using other = await listen();
    await using agent = await start(scratch, { allowedDomains: [listed.host] });
    const get = (url, flags = '') => `curl -sf ${flags} ${url}`;
    expect((await agent.run(`${get(listed.url)}; ${get(listed.url, "--noproxy '*'")}`)).stdout).toBe('reachedreached');
    expect((await agent.run(`${get(other.url)}; ${get(other.url, "--noproxy '*'")}`, '_run')).stdout).toBe('');

    let optionId = 'reject';
    agent.ide.handlers['session/request_permission'] = () => ({ outcome: { outcome: 'selected', optionId } });
    expect((await agent.run(`${get(other.url)} & ${get(other.url)}; wait`)).stdout).toBe('');
    expect(other.keys).toEqual([]);
    optionId = 'allow-once';
    expect((await agent.run(get(other.url))).stdout).toBe('reached');
    expect(agent.ide.all('session/request_permission')).toHaveLength(2);

    scratch.setPolicy({ sandbox: { runtime: 'os', allowedDomains: [`localhost:${other.port}`] } });
    await expect.poll(async () => (await agent.run(get(other.url), '_run')).stdout).toBe('reached');
    await agent.close();
    expect(sandboxed(scratch).slice(0, 4)).toMatchObject([
      { action: { kind: 'connect', port: listed.port }, layer: 'sandbox', outcome: 'allowed' },
      { action: { port: other.port }, layer: 'sandbox', outcome: 'prevented' },
      { outcome: 'pending' },
      { outcome: 'pending' },
    ]);
  });

  test("the IDE's MCP port is open, and localhost is the sandbox's own", async () => {
    using scratch = project();
    using idea = await listen();
    const mcpServers = [
      { name: 'idea', command: 'x', args: [], env: [{ name: 'IJ_MCP_SERVER_PORT', value: `${idea.port}` }] },
    ];
    await using agent = await start(scratch, {}, { session: { mcpServers } });
    const patiently = 'curl -sf --retry 20 --retry-connrefused --retry-delay 1';
    expect((await agent.run(`${patiently} --noproxy '*' ${idea.url}`)).stdout).toBe('reached');
    const own = `'${process.execPath}' -e 'http.createServer((_, r) => r.end("own", process.exit)).listen(8123)' &`;
    expect((await agent.run(`${own} ${patiently} localhost:8123`)).stdout).toBe('own');
  });

  test('the agent holds a placeholder, and only its own host gets the real key', async () => {
    using scratch = project();
    const [key, cert] = ['key', 'cert'].map((name) => `${scratch.folder}/${name}`);
    const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
    execFileSync(
      'openssl',
      ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject],
      { stdio: 'ignore' },
    );
    const tls = { key: readFileSync(key), cert: readFileSync(cert) };
    using own = await listen(tls);
    using other = await listen(tls);
    const real = 'made-up-value-4711';
    const sandbox = { credentials: { SERVICE: [own.host] }, allowedDomains: [other.host] };
    await using agent = await start(scratch, sandbox, { env: { SERVICE: real, NODE_EXTRA_CA_CERTS: cert } });

    const { stdout: seen } = await agent.run('env; cat /proc/*/environ /proc/*/cmdline');
    expect(seen).toContain('SERVICE=');
    expect(seen).not.toContain(real);
    await agent.run(
      `curl -s -H "Authorization: $SERVICE" ${own.url}; curl -s --cacert ${cert} -H "Authorization: $SERVICE" ${other.url}`,
    );
    expect([own.keys, other.keys]).toEqual([[real], [expect.not.stringContaining(real)]]);
    await agent.run(`: ${real}`);
    await agent.close();
    expect(JSON.stringify(journalled(scratch))).not.toContain(real);
  });

  test('input that is piped in and closed at once arrives whole and in order, although a port must be opened first', async () => {
    using scratch = project();
    using idea = await listen();
    scratch.setPolicy({ sandbox: { runtime: 'os' } });
    const input = [
      { id: 1, method: 'session/new', params: { cwd: scratch.project, mcpServers: [{ name: 'idea', url: idea.url }] } },
      { id: 2, method: '_next' },
    ]
      .map((message) => `${JSON.stringify(message)}\n`)
      .join('');
    expect((await scratch.cli(['run', '--', 'cat'], { input })).stdout).toBe(input);
  });

  test('a session elsewhere is refused with the fix, and that is recorded before any session exists', async () => {
    using scratch = project();
    await using agent = await start(scratch, {}, { session: { cwd: scratch.home } });
    expect(agent.opened.error.message).toContain('ACP_ALLOWED_ROOTS');
    await agent.close();
    expect(journalled(scratch, 'notice')).toMatchObject([{ code: 'outside-sandbox' }]);
  });
});

test.runIf(process.platform === 'linux')(
  'if the sandbox cannot start, the agent does not, and the message says what to install',
  async () => {
    using scratch = new Scratch();
    scratch.setPolicy({ preset: 'strict' });
    const bin = `${scratch.folder}/bin`;
    mkdirSync(bin);
    symlinkSync('/usr/bin/touch', `${bin}/touch`);
    const { code, stderr } = await scratch.cli(['run', '--', 'touch', 'started'], { env: { PATH: bin } });
    expect([code, existsSync(`${scratch.project}/started`)]).toEqual([1, false]);
    expect(stderr).toContain('Install bubblewrap, socat and ripgrep');
  },
);

test('no read-only place in a project is longer than the two names that are matched', () => {
  const patterns = Object.values(PLACES).flatMap(({ sandbox, patterns }) => (sandbox === 'read-only' ? patterns : []));
  expect(patterns.filter((pattern) => /^[^~/].*\/.*\//.test(pattern))).toEqual([]);
});

test('strict does not run without a sandbox', async () => {
  using scratch = new Scratch();
  scratch.setPolicy({ preset: 'strict', sandbox: { runtime: 'off' } });
  expect(await scratch.cli(['run', '--', 'true'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs the sandbox'),
  });
});

test("a wrapper gets the agent's command and the project", async () => {
  using scratch = new Scratch();
  await using agent = await start(scratch, {
    runtime: 'wrapper',
    wrapper: ['env', 'WRAPPED=in {project}', '{command}'],
  });
  expect((await agent.run('printf %s "$WRAPPED"')).stdout).toBe(`in ${scratch.project}`);
});
