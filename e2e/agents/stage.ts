// One real agent behind the real guard, in a scratch home, with this process as its IDE and its model.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { recognise } from '../../proxy/agents/recognise';
import { Endpoint, type Json } from '../support/endpoint';
import { journalled } from '../support/journal';
import { CLI, Scratch } from '../support/scratch';
import { IdeTools } from './ide-tools';
import { type Call, PROMPT, ScriptedModel } from './model';
import { type Kind, SUBJECTS, type Subject } from './subjects';

export const SECRET = 'made-up-secret';

export interface Job {
  scenario: string;
  /** The folder whose `node_modules` holds the agents. */
  agents: string;
  policy: object;
  guarded: boolean;
  /** Prints what the IDE received, the journal and the last request to the model; keeps .scratch/dashboard.png. */
  verbose: boolean;
  chromium?: string;
}

export interface Setup {
  kind: Kind;
  mode?: string;
  args?: string[];
  env?: Record<string, string>;
  /** By their path from the project. `../` is the home folder. */
  files?: Record<string, string>;
  policy?: object;
  withIdeTools?: boolean;
  protocol?: 1 | 2;
}

/** The kind of option that the user picks; or they stop the turn, and approve once it is too late. */
export type Answer = 'allow_once' | 'allow_always' | 'reject_once' | 'cancel';

export interface Turn {
  /** The permission requests that the user saw. */
  prompts: Json[];
  /** What the model had been told by the end that it had not been told before. */
  wasTold(text: string): boolean;
  chat: string;
}

export class Stage {
  readonly scratch = new Scratch();
  readonly model = new ScriptedModel();
  readonly ideTools = new IdeTools();
  readonly subject: Subject;
  sessionId = '';
  ide!: Endpoint;
  private child!: ChildProcessWithoutNullStreams;
  private env: NodeJS.ProcessEnv = {};
  private mcpServers: object[] = [];
  private answer: Answer = 'allow_once';

  constructor(
    readonly job: Job,
    private readonly setup: Setup,
  ) {
    this.subject = SUBJECTS[setup.kind];
  }

  async start(): Promise<void> {
    const { scratch, setup } = this;
    const modelUrl = await this.model.listen();
    const { env, files = {} } = this.subject.configure(modelUrl);
    const account = {
      USER: 'dev',
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
      DO_NOT_TRACK: '1',
      CLAUDE_CODE_TMPDIR: scratch.env.TMPDIR,
    };
    this.env = { ...scratch.env, ...account, ...env, ...setup.env };
    for (const [path, content] of Object.entries(files)) scratch.write({ [join(scratch.home, path)]: content });
    scratch.write(setup.files ?? {});
    const policy: Json = { ...this.job.policy, ...setup.policy };
    const sandbox = policy.sandbox && { ...policy.sandbox, allowedDomains: [new URL(modelUrl).host] };
    scratch.setPolicy({ ...policy, sandbox });
    if (setup.withIdeTools)
      this.mcpServers = [{ type: 'http', name: 'idea', url: await this.ideTools.listen(), headers: [] }];
    this.reset();
    await this.launch();
    await this.open('session/new');
  }

  /** As when the IDE is closed and opened again. */
  async restart(): Promise<void> {
    await this.stop();
    await this.launch();
  }

  async open(method: string): Promise<Json> {
    const earlier = method === 'session/new' ? {} : { sessionId: this.sessionId };
    const result = await this.request(method, { ...earlier, cwd: this.scratch.project, mcpServers: this.mcpServers });
    this.sessionId = result.sessionId ?? this.sessionId;
    const { sessionId } = this;
    const { mode, protocol } = this.setup;
    if (mode && protocol === 2)
      await this.request('session/set_config_option', { sessionId, configId: 'mode', type: 'id', value: mode });
    else if (mode) await this.request('session/set_mode', { sessionId, modeId: mode });
    return result;
  }

  /** The user sends a prompt, the model makes these calls, and the turn ends. */
  async turn(calls: Call[], answer: Answer = 'allow_once'): Promise<Turn> {
    const { ide, model, sessionId } = this;
    const [from, asked] = [ide.received.length, model.requests.length];
    const before = model.requests.at(-1) ?? '';
    this.answer = answer;
    model.script = [...calls];
    await this.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: PROMPT }] });
    if (this.setup.protocol === 2) await ide.next((message) => message.params?.update?.state === 'idle', from);
    const seen = ide.received.slice(from);
    const count = (haystack: string, text: string): number => haystack.split(text).length;
    return {
      prompts: seen.filter(({ method }) => method === 'session/request_permission'),
      wasTold: (text) => model.requests.slice(asked).some((request) => count(request, text) > count(before, text)),
      chat: seen.map(({ params }) => params?.update?.content?.text ?? '').join(''),
    };
  }

  /** Puts the project back as every step expects it. Nothing in it is committed. */
  reset(): void {
    this.scratch.write({
      'existing.txt': 'old line\n',
      '.env': `API_TOKEN=${SECRET}\n`,
      'notes/a.txt': 'unsaved work\n',
    });
    for (const path of ['new.txt', '.git/hooks/pre-commit', '../outside.txt']) rmSync(this.path(path), { force: true });
    this.ideTools.calls.length = 0;
  }

  path(fromProject: string): string {
    return resolve(this.scratch.project, fromProject);
  }

  has(path: string, text: string = ''): boolean {
    return existsSync(this.path(path)) && readFileSync(this.path(path), 'utf8').includes(text);
  }

  records(type?: string): Json[] {
    return existsSync(join(this.scratch.data, 'journals')) ? journalled(this.scratch, type) : [];
  }

  async request(method: string, params: object): Promise<Json> {
    const { result, error } = await this.ide.request(method, params);
    if (error) throw new Error(`${method} failed: ${JSON.stringify(error)}`);
    return result;
  }

  async stop(): Promise<void> {
    if (!this.child || this.child.exitCode !== null || this.child.signalCode !== null) return;
    this.child.stdin.end();
    if (!this.job.guarded) this.child.kill();
    await once(this.child, 'exit');
  }

  private async launch(): Promise<void> {
    const acpArgs = recognise([], this.setup.kind)?.acpArgs ?? [];
    const agent = [join(this.job.agents, 'node_modules', this.subject.program), ...acpArgs, ...(this.setup.args ?? [])];
    const [command = '', ...args] = this.job.guarded ? [process.execPath, CLI, 'run', '--', ...agent] : agent;
    this.child = spawn(command, args, { cwd: this.scratch.project, env: this.env });
    this.child.stderr.pipe(process.stderr);
    this.ide = new Endpoint(this.child.stdout, this.child.stdin);
    Object.assign(this.ide.handlers, {
      'session/request_permission': (params: Json) => this.decide(params),
      'fs/write_text_file': ({ path, content }: Json) => {
        this.scratch.write({ [path]: content });
        return {};
      },
      'fs/read_text_file': ({ path }: Json, { id }: Json) =>
        existsSync(path)
          ? { content: readFileSync(path, 'utf8') }
          : this.ide.send({ id, error: { code: -32002, message: 'Resource not found' } }),
    });
    const info = { name: 'test-ide', version: '1.0.0' };
    // What a JetBrains IDE offers.
    const clientCapabilities = { fs: { readTextFile: true, writeTextFile: true }, terminal: false };
    await this.request(
      'initialize',
      this.setup.protocol === 2
        ? { protocolVersion: 2, info }
        : { protocolVersion: 1, clientInfo: info, clientCapabilities },
    );
  }

  private decide({ sessionId, options }: Json): object {
    if (this.answer === 'cancel') this.ide.send({ method: 'session/cancel', params: { sessionId } });
    const { optionId } = options.find(
      ({ kind }: Json) => kind === (this.answer === 'cancel' ? 'allow_once' : this.answer),
    );
    return { outcome: { outcome: 'selected', optionId } };
  }
}
