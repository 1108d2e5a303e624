import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { CLI, Scratch } from '../../e2e/support/scratch';
import { locationsOn } from '../../server/setup/locations';

const GUARD = [CLI, 'run', '--'];

/** A home with programs in ~/bin, which is all of the PATH. */
class Machine extends Scratch {
  bin = join(this.home, 'bin');
  jetbrains = join(this.home, '.jetbrains/acp.json');
  zed = join(this.home, '.config/zed/settings.json');

  install(name, content = '#!/bin/sh\n') {
    const file = join(this.bin, name);
    this.write({ [file]: content });
    chmodSync(file, 0o755);
    return file;
  }

  setup(flags, { input = '', env = {} } = {}) {
    return this.cli(['setup', ...flags], { input, env: { PATH: this.bin, ...env } });
  }

  text = (file = this.jetbrains) => readFileSync(file, 'utf8');
  servers = (file = this.jetbrains) => parse(this.text(file).replace('\uFEFF', '')).agent_servers;
}

const config = (servers) => JSON.stringify({ agent_servers: servers }, null, 2);

const AS_TYPED = `\uFEFF// My agents
{
\t"default_mcp_settings": {"use_idea_mcp": true},
\t"agent_servers": {
\t\t"Mine": { // the usual one
\t\t\t"command": "my-agent",
\t\t\t"args": [
\t\t\t\t"--acp", /* the protocol */
\t\t\t\t"--fast",
\t\t\t],
\t\t\t"env": {"ANTHROPIC_API_KEY": "sk-ant-api03-abcdefghijklmnopqrstuvwxyz0123456789"},
\t\t},
\t\t"Bare": {"command": "my-agent", "env": {"ANTHROPIC_API_KEY": "sk-ant-api03-abcdefghijklmnopqrstuvwxyz0123456789"}} // no arguments
\t},
}
`.replaceAll('\n', '\r\n');

test('wraps each agent, keeps all else, changes nothing a second time, and undoes to the byte', async () => {
  using machine = new Machine();
  const agent = machine.install('my-agent');
  const gemini = machine.install('gemini', '#!/usr/bin/env -S node --no-warnings\n');
  machine.write({ [machine.jetbrains]: AS_TYPED });

  const first = await machine.setup(['--yes']);
  expect(first).toMatchObject({ code: 0, stderr: '' });
  expect(first.stdout).not.toContain('abcdefghijklmnop');
  expect(machine.servers()).toMatchObject({
    Mine: { command: process.execPath, args: [...GUARD, agent, '--acp', '--fast'] },
    Bare: { command: process.execPath, args: [...GUARD, agent] },
    'Gemini (guarded)': { args: [...GUARD, process.execPath, '--no-warnings', gemini, '--acp'] },
  });
  const wrapped = machine.text();
  expect(wrapped).toMatch(/^\uFEFF\/\/ My agents.*the usual one.*the protocol.*no arguments/s);
  expect(wrapped).not.toMatch(/[^\r]\n/);
  const folder = dirname(machine.jetbrains);
  const backups = readdirSync(folder).filter((name) => name.endsWith('.bak'));
  expect(backups.map((name) => machine.text(join(folder, name)))).toEqual([AS_TYPED]);

  expect((await machine.setup(['--yes'])).stdout).toContain('Nothing to change');
  expect(machine.text()).toBe(wrapped);
  await machine.setup(['--undo', '--yes']);
  expect(machine.text()).toBe(AS_TYPED);
});

test('writes only once it is confirmed', async () => {
  using machine = new Machine();
  const original = config({ Mine: { command: machine.install('my-agent') } });
  machine.write({ [machine.jetbrains]: original });
  expect((await machine.setup(['--dry-run', '--yes'])).stdout).toMatch(/\+ +"args": \[/);
  expect((await machine.setup([])).code).toBe(1);
  await machine.setup([], { input: 'no\n' });
  expect(machine.text()).toBe(original);
  expect(existsSync(machine.data)).toBe(false);
  await machine.setup([], { input: 'Y\r\n' });
  expect(machine.servers().Mine.args[0]).toBe(CLI);
});

test('undo keeps later edits, also those to an entry that it added', async () => {
  using machine = new Machine();
  for (const name of ['my-agent', 'opencode']) machine.install(name);
  machine.write({ [machine.jetbrains]: config({ Mine: { command: 'my-agent', args: ['--acp'] } }) });
  await machine.setup(['--yes']);
  const { Mine, ...rest } = machine.servers();
  Mine.args.push('--later');
  rest['OpenCode (guarded)'].env = { KEY: 'mine' };
  machine.write({ [machine.jetbrains]: config({ Renamed: Mine, ...rest, Other: { command: 'other' } }) });

  await machine.setup(['--undo', '--yes']);
  expect(machine.servers()).toEqual({
    Renamed: { command: 'my-agent', args: ['--acp', '--later'] },
    OpenCode: { command: 'opencode', args: ['acp'], env: { KEY: 'mine' } },
    Other: { command: 'other' },
  });
});

test('makes the file for an installed agent, with the chosen data folder, and removes it again', async () => {
  using machine = new Machine();
  machine.install('opencode');
  const env = { ACP_GUARD_HOME: join(machine.home, 'elsewhere') };
  await machine.setup(['--yes'], { env });
  expect(machine.servers()['OpenCode (guarded)'].env).toEqual(env);
  await machine.setup(['--undo', '--yes'], { env });
  expect(existsSync(machine.jetbrains)).toBe(false);
});

test('points entries of a moved guard at this one, without wrapping them twice', async () => {
  using machine = new Machine();
  const agent = machine.install('my-agent');
  const moved = { command: '/gone/node', args: ['/gone/dist/acp-guard.js', 'run', '--agent', 'codex', '--', agent] };
  machine.write({ [machine.jetbrains]: config({ moved, typed: { command: 'acp-guard', args: ['run', 'my-agent'] } }) });
  await machine.setup(['--yes']);
  expect(machine.servers()).toEqual({
    moved: { command: process.execPath, args: [CLI, 'run', '--agent', 'codex', '--', agent] },
    typed: { command: process.execPath, args: [...GUARD, agent] },
  });
});

test('writes through a link and keeps the mode', async () => {
  using machine = new Machine();
  const target = join(machine.home, 'dotfiles/acp.json');
  machine.write({ [target]: config({ Mine: { command: machine.install('my-agent') } }) });
  chmodSync(target, 0o664);
  mkdirSync(dirname(machine.jetbrains));
  symlinkSync('../dotfiles/acp.json', machine.jetbrains);
  await machine.setup(['--yes']);
  expect(lstatSync(machine.jetbrains).isSymbolicLink()).toBe(true);
  expect(machine.servers(target).Mine.args[0]).toBe(CLI);
  expect(statSync(target).mode & 0o777).toBe(0o664);
  expect(readdirSync(dirname(target))).toEqual(['acp.json']);
});

test('offers guarded twins of agents that the IDEs manage, and warns of an old Node', async () => {
  using machine = new Machine();
  const node = machine.install('node', '#!/bin/sh\necho v18.20.0\n');
  const npx = machine.install('npx', '#!/usr/bin/env node\n');
  const managed = { 'codex-acp': { type: 'registry' }, helper: { type: 'extension', command: 'x' } };
  const installed = { 'acp.registry.claude-acp': {}, 'acp.registry.gemini': {} };
  machine.write({
    [machine.zed]: config(managed),
    [locationsOn({ ...machine, platform: process.platform }).registry]: JSON.stringify({
      agents: installed,
      disabledAgents: ['acp.registry.gemini'],
    }),
  });
  const { stdout } = await machine.setup(['--yes']);
  const through = (name) => ({ command: process.execPath, args: [...GUARD, node, npx, '-y', name] });
  expect(machine.servers()).toEqual({ 'Claude (guarded)': through('@agentclientprotocol/claude-agent-acp') });
  expect(machine.servers(machine.zed)).toEqual({
    ...managed,
    'Codex (guarded)': { type: 'custom', ...through('@agentclientprotocol/codex-acp') },
  });
  expect(stdout).toContain(`needs Node 22 or newer, and ${node} is v18.20.0`);
  expect(stdout).toContain('claude-acp is started by the IDE itself and stays unguarded');
});

test.each([
  ['{\n  "agent_servers": {\n    "a": {"command" "x"}\n  }\n}', 'line 3, column 21'],
  ['{"agent_servers": {"a": {"command": "x", "args": "--acp"}}}', 'agent_servers.a.args'],
  [Buffer.from('// caf\xe9\n{"agent_servers": {"a": {"command": "x"}}}', 'latin1'), 'not UTF-8'],
])('leaves a bad file alone, names the fault, and goes on to the other IDE: %#', async (content, fault) => {
  using machine = new Machine();
  const zed = config({ Mine: { type: 'custom', command: machine.install('my-agent') } });
  machine.write({ [machine.jetbrains]: content, [machine.zed]: zed });
  const { code, stderr } = await machine.setup(['--yes']);
  expect(code).toBe(1);
  expect(stderr).toContain(fault);
  expect(readFileSync(machine.jetbrains)).toEqual(Buffer.from(content));
  expect(machine.servers(machine.zed).Mine.args[0]).toBe(CLI);
});

test.each([
  [
    'mixed line ends',
    '{\r\n "agent_servers": {\n  "A": {\r\n   "command": "my-agent",\n   "args": [\r\n   ]\n  }\r\n\n }\n}',
  ],
  ['escapes, null and spaces', '{"agent_servers": {"A": {"command": "my\\u002dagent", "args": null, "env": { }}}}'],
  ['only a comment', '// nothing yet'],
])('undo gives back a file with %s to the byte, also after two set-ups', async (_name, original) => {
  using machine = new Machine();
  const env = { ACP_GUARD_HOME: machine.data };
  for (const name of ['my-agent', 'gemini']) machine.install(name);
  machine.write({ [machine.jetbrains]: original });
  await machine.setup(['--yes'], { env });
  machine.install('opencode');
  await machine.setup(['--yes'], { env });
  expect(machine.servers()).toHaveProperty(['OpenCode (guarded)']);
  await machine.setup(['--undo', '--yes'], { env });
  expect(machine.text()).toBe(original);
});

test('an entry that was guarded by hand keeps its options', async () => {
  using machine = new Machine();
  const agent = machine.install('my-agent');
  const args = ['run', '--root', '--agent', 'gemini', '--', 'my-agent'];
  machine.write({
    [machine.jetbrains]: config({
      A: { command: 'acp-guard', args },
      B: { command: 'acp-guard', args: args.toSpliced(2, 2) },
    }),
  });
  await machine.setup(['--yes']);
  expect(machine.servers().A.args).toEqual([CLI, 'run', '--root', '--agent', 'gemini', '--', agent]);
  expect(machine.servers().B.args).toEqual([CLI, 'run', '--root', '--', agent]);
  await machine.setup(['--undo', '--yes']);
  expect(machine.servers().B).toEqual({ command: 'my-agent', args: [] });
});
