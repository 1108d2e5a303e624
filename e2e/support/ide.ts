// The real proxy, with the test playing both the IDE and the agent.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { Endpoint, type Json } from './endpoint';
import type { Scratch } from './scratch';

export const PUPPET = join(import.meta.dirname, 'puppet.mjs');

export const OPTIONS = [
  { optionId: 'always', name: 'Always', kind: 'allow_always' },
  { optionId: 'no', name: 'No', kind: 'reject_once' },
  { optionId: 'yes', name: 'Yes', kind: 'allow_once' },
];

export interface GuardedOptions {
  /** Options of `run`, such as `['--agent', 'claude']`. */
  args?: string[];
  env?: Record<string, string>;
  protocol?: 1 | 2;
  /** More parameters of `initialize`. */
  initialize?: object;
  /** More parameters of `session/new`, or false for no handshake at all. */
  session?: object | false;
}

export class Guarded {
  sessionId: string = randomUUID();
  /** The kind of option that the user picks in permission requests. With undefined, they wait. */
  answer: 'allow_once' | 'allow_always' | 'reject_once' | undefined = 'allow_once';
  stderr = '';
  readonly ide: Endpoint;
  readonly agent: Endpoint;
  /** How the proxy started the agent. */
  launch: { argv: string[]; env: Record<string, string>; pid: number } = { argv: [], env: {}, pid: 0 };

  private constructor(
    readonly scratch: Scratch,
    readonly proxy: ChildProcessWithoutNullStreams,
    private readonly socket: Socket,
    private readonly exited: Promise<unknown[]>,
    private readonly protocol: number,
  ) {
    this.ide = new Endpoint(proxy.stdout, proxy.stdin);
    this.agent = new Endpoint(socket, socket);
    Object.assign(this.ide.handlers, {
      'fs/read_text_file': ({ path }: Json) => ({ content: existsSync(path) ? readFileSync(path, 'utf8') : '' }),
      'fs/write_text_file': ({ path, content }: Json) => {
        scratch.write({ [path]: content });
        return {};
      },
      // It runs nothing.
      'terminal/create': () => ({ terminalId: randomUUID() }),
      'session/request_permission': ({ options }: Json) => {
        const option = options.find(({ kind }: Json) => kind === this.answer);
        return option && { outcome: { outcome: 'selected', optionId: option.optionId } };
      },
    });
    const info = { name: 'puppet', version: '1.0.0' };
    Object.assign(this.agent.handlers, {
      initialize: () => ({ protocolVersion: protocol, ...(protocol === 1 ? { agentInfo: info } : { info }) }),
      'session/new': () => ({ sessionId: this.sessionId }),
    });
  }

  static async start(scratch: Scratch, options: GuardedOptions = {}): Promise<Guarded> {
    const server = createServer({ noDelay: true }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const env = { ...options.env, PUPPET_PORT: String((server.address() as AddressInfo).port) };
    const proxy = scratch.spawn(['run', ...(options.args ?? []), '--', process.execPath, PUPPET], { env });
    const exited = once(proxy, 'close');
    let stderr = '';
    let guarded: Guarded | undefined;
    proxy.stderr.on('data', (chunk) => {
      stderr += chunk;
      if (guarded) guarded.stderr = stderr;
    });
    const failed = exited.then(() => Promise.reject(new Error(`The proxy ended early: ${stderr}`)));
    const [socket] = await Promise.race([once(server, 'connection'), failed]).finally(() => server.close());

    const protocol = options.protocol ?? 1;
    guarded = new Guarded(scratch, proxy, socket, exited, protocol);
    guarded.launch = (await guarded.agent.next('_puppet/launched')).params;
    guarded.agent.received.length = guarded.agent.lines.length = 0;
    if (options.session === false) return guarded;

    const info = { name: 'test-ide', version: '1.0.0' };
    const clientCapabilities = { fs: { readTextFile: true, writeTextFile: true }, terminal: true };
    const client = protocol === 1 ? { clientInfo: info, clientCapabilities } : { info };
    await guarded.ide.request('initialize', { protocolVersion: protocol, ...client, ...options.initialize });
    await guarded.ide.request('session/new', { cwd: scratch.project, mcpServers: [], ...options.session });
    return guarded;
  }

  /** The user sends a prompt, the agent does `work` with it, and the turn ends. */
  async turn<T>(text: string, work: (prompt: Json[]) => T | Promise<T>): Promise<T> {
    const arrival = this.agent.next('session/prompt', this.agent.received.length);
    const response = this.ide.request('session/prompt', {
      sessionId: this.sessionId,
      prompt: [{ type: 'text', text }],
    });
    response.catch(() => {});
    const { id, params } = await arrival;
    if (this.protocol === 2) this.agent.send({ id, result: { messageId: randomUUID() } });
    const result = await work(params.prompt);
    if (this.protocol === 1) this.agent.send({ id, result: { stopReason: 'end_turn' } });
    else {
      const idle = this.ide.next((message) => message.params?.update?.state === 'idle', this.ide.received.length);
      this.update({ sessionUpdate: 'state_update', state: 'idle', stopReason: 'end_turn' });
      await idle;
    }
    await response;
    return result;
  }

  update(update: object): void {
    this.agent.send({ method: 'session/update', params: { sessionId: this.sessionId, update } });
  }

  say(text: string): void {
    this.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  }

  // The agent's requests. Each gives the whole response. Paths start at the project.

  read(path: string): Promise<Json> {
    return this.request('fs/read_text_file', { path: this.path(path) });
  }

  write(path: string, content: string): Promise<Json> {
    return this.request('fs/write_text_file', { path: this.path(path), content });
  }

  run(command: string, args?: string[]): Promise<Json> {
    return this.request('terminal/create', { command, args });
  }

  /** Gives the id of the chosen option, from OPTIONS, or `cancelled`. */
  async askPermission(toolCall: object): Promise<string> {
    const about = this.protocol === 1 ? { toolCall } : { title: 'May I?', subject: { type: 'tool_call', toolCall } };
    const { result } = await this.request('session/request_permission', { ...about, options: OPTIONS });
    return result.outcome.optionId ?? result.outcome.outcome;
  }

  request(method: string, params: object): Promise<Json> {
    return this.agent.request(method, { sessionId: this.sessionId, ...params });
  }

  cancel(): void {
    this.ide.send({ method: 'session/cancel', params: { sessionId: this.sessionId } });
  }

  /** All the text that the IDE was given to show. */
  get chat(): string {
    const updates = this.ide.all('session/update').map(({ params }) => params.update);
    return updates.map((update) => update.content?.text ?? update.description ?? '').join('');
  }

  /** Closes the IDE's end, and gives the proxy's exit code. */
  async close(): Promise<number | null> {
    this.proxy.stdin.end();
    const [code] = await this.exited;
    this.socket.destroy();
    return code as number | null;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  private path(path: string): string {
    return path.startsWith('/') ? path : `${this.scratch.project}/${path}`;
  }
}
