// The proxy, recording and connected to a server, beside a bare relay that only parses each line.
import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, Scratch } from '../../e2e/support/scratch';
import { Served } from '../../e2e/support/server';
import { median, report, type SuiteOptions, sample } from '../measure';

const AGENT = [process.execPath, join(import.meta.dirname, '../programs/quick-agent.cjs')];
const RELAYS = {
  bare: [join(import.meta.dirname, '../programs/bare-relay.cjs'), ...AGENT],
  guard: [CLI, 'run', '--', ...AGENT],
};
type Kind = keyof typeof RELAYS;

/** As thin as an IDE can be, so that the relay is what is measured. */
class Client {
  readonly child: ChildProcessWithoutNullStreams;
  private sessionId = '';
  private nextId = 0;
  private settle: (result: { sessionId?: string }) => void = () => {};

  constructor(
    kind: Kind,
    private readonly scratch: Scratch,
  ) {
    this.child = spawn(process.execPath, RELAYS[kind], { cwd: scratch.project, env: scratch.env });
    let rest = '';
    this.child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      const lines = chunk.split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? '';
      for (const line of lines) {
        const { id, method, result, error } = JSON.parse(line);
        if (id !== undefined) this.settle(method ? {} : (result ?? error));
      }
    });
  }

  /** Ends at the response, or when a request of the agent arrives. */
  request(method: string, params: object): Promise<{ sessionId?: string }> {
    return new Promise((resolve) => {
      this.settle = resolve;
      this.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: this.nextId++, method, params })}\n`);
    });
  }

  async open(): Promise<this> {
    await this.request('initialize', { protocolVersion: 1 });
    this.sessionId = (await this.request('session/new', { cwd: this.scratch.project, mcpServers: [] })).sessionId ?? '';
    return this;
  }

  prompt(text: string): Promise<unknown> {
    return this.request('session/prompt', { sessionId: this.sessionId, prompt: [{ type: 'text', text }] });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.child.stdin.end();
    await once(this.child, 'close');
  }
}

/** Takes turns between the two, so that both meet the same machine. */
async function compare(what: string, rounds: number, time: (kind: Kind) => Promise<number[]>) {
  const samples = { bare: [] as number[], guard: [] as number[] };
  for (let round = 0; round < rounds; round++) {
    for (const kind of ['bare', 'guard'] as const) samples[kind].push(...(await time(kind)));
  }
  const [bare, guard] = [median(samples.bare), median(samples.guard)];
  return { 'Median of': what, 'Bare relay, ms': bare, 'acp-guard, ms': guard, Ratio: guard / bare };
}

const megabytes = (pid: unknown): number => Number(execFileSync('ps', ['-o', 'rss=', '-p', `${pid}`])) / 1024;
const cpuMs = (pid: unknown): number => Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;

export async function run({ quick }: SuiteOptions): Promise<void> {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  const source = (lines: number, n: number): string =>
    `val version = ${n}\n${'fun main() = println("hello")\n'.repeat(lines)}`;
  scratch.write({ 'small.kt': source(100, 0), 'large.kt': source(10_000, 0) });
  const rounds = quick ? 2 : 5;

  const prompts = (what: string, runs: number, text: (run: number) => string) =>
    compare(what, rounds, async (kind) => {
      await using client = await new Client(kind, scratch).open();
      // The first second of a session, in which the proxy connects to the server, belongs to the launch.
      await sleep(500);
      return await sample(runs, (run) => client.prompt(text(run)));
    });
  const ask = (method: string, params: object): string => `ask ${JSON.stringify({ method, params })}`;
  const write = (name: string, lines: number) => (run: number) =>
    ask('fs/write_text_file', { path: join(scratch.project, name), content: source(lines, run + 1) });
  const options = [{ optionId: 'yes', name: 'Yes', kind: 'allow_once' }];

  report('The relay', [
    await compare('launch to `initialize`', rounds * 6, async (kind) => {
      const start = performance.now();
      await using client = new Client(kind, scratch);
      await client.request('initialize', { protocolVersion: 1 });
      return [performance.now() - start];
    }),
    await prompts('a prompt answered at once', 2000, () => 'Why does the build fail?'),
    await prompts('a prompt of 100 KB', 50, (run) => source(3400, run)),
    await prompts('streaming 20,000 chunks', 1, () => 'stream 20000'),
    ...(quick ? [] : [await prompts('streaming 200,000 chunks', 1, () => 'stream 200000')]),
  ]);

  report("The gates: from a prompt until the agent's request reaches the IDE", [
    await prompts('`fs/read_text_file`', 200, () =>
      ask('fs/read_text_file', { path: join(scratch.project, 'small.kt') }),
    ),
    await prompts('`fs/write_text_file`, 3 KB', 200, write('small.kt', 100)),
    await prompts('`fs/write_text_file`, 300 KB', 20, write('large.kt', 10_000)),
    await prompts('`terminal/create`', 200, (run) =>
      ask('terminal/create', { command: `./gradlew test${run} | tail` }),
    ),
    await prompts('`session/request_permission`', 200, (run) => {
      const toolCall = { toolCallId: `${run}`, kind: 'execute', rawInput: { command: `git log -${run}` } };
      return ask('session/request_permission', { toolCall, options });
    }),
  ]);

  const time = (args: string[]) => async (): Promise<void> => {
    await once(spawn(process.execPath, args, { cwd: scratch.project, env: scratch.env, stdio: 'ignore' }), 'close');
  };
  const wrappers = { bare: ['-e', 'child_process.spawnSync("true")'], guard: [CLI, 'exec', '--', 'true'] };
  report('`exec`, beside a Node script that only starts the command', [
    await compare('`exec -- true`', rounds * 4, (kind) => sample(1, time(wrappers[kind]))),
  ]);

  await using client = await new Client('guard', scratch).open();
  const memory = [];
  for (let step = 1; step <= (quick ? 2 : 10); step++) {
    await client.prompt('stream 100000');
    if (step < 3 || step % 5 === 0) memory.push({ Frames: step * 100_000, 'Resident MB': megabytes(client.child.pid) });
  }
  report("The proxy's memory", memory);

  if (!existsSync('/proc/self/schedstat')) return;
  await sleep(quick ? 2000 : 15_000);
  const pids = { proxy: client.child.pid, server: server.child.pid };
  const before = Object.values(pids).map(cpuMs);
  await sleep(5000);
  report(
    'Five idle seconds',
    Object.entries(pids).map(([name, pid], at) => ({ Process: name, 'CPU ms': cpuMs(pid) - (before[at] ?? 0) })),
  );
}
