import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { createTRPCClient, httpLink, type TRPCClient } from '@trpc/client';
import type { AppRouter } from '../../server/router';
import type { Scratch } from './scratch';

export function clientOf(address: string, token: string): TRPCClient<AppRouter> {
  const headers = { authorization: `Bearer ${token}` };
  return createTRPCClient<AppRouter>({ links: [httpLink({ url: `${address}/trpc`, headers })] });
}

/** The real `acp-guard serve`, or `demo`, on a scratch folder and a free port. */
export class Served {
  readonly address: string;
  /** The owner's. */
  readonly token: string;
  readonly api: TRPCClient<AppRouter>;

  private constructor(
    readonly child: ChildProcessWithoutNullStreams,
    /** Signs a browser in. */
    readonly link: string,
    readonly output: { stdout: string; stderr: string },
  ) {
    const { origin, hash } = new URL(link);
    this.address = origin;
    this.token = new URLSearchParams(hash.slice(1)).get('token') ?? '';
    this.api = clientOf(origin, this.token);
  }

  static start(
    scratch: Scratch,
    { command = 'serve', args = [], env }: { command?: string; args?: string[]; env?: Record<string, string> } = {},
  ): Promise<Served> {
    const child = scratch.spawn([command, ...args], { env });
    const output = { stdout: '', stderr: '' };
    return new Promise((resolve, reject) => {
      child.stderr.setEncoding('utf8').on('data', (text) => {
        output.stderr += text;
      });
      child.stdout.setEncoding('utf8').on('data', (text) => {
        output.stdout += text;
        const link = /https?:\/\/\S+(?=\s)/.exec(output.stdout)?.[0];
        if (link) resolve(new Served(child, link, output));
      });
      child.on('close', (code) => reject(new Error(`${command} exited with ${code}: ${output.stderr}`)));
    });
  }

  /** A request with the owner's token. */
  fetch(path: string, init: RequestInit = {}): Promise<Response> {
    return fetch(this.address + path, { ...init, headers: { authorization: `Bearer ${this.token}`, ...init.headers } });
  }

  /** Returns its exit code. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    if (this.child.kill(signal)) await once(this.child, 'exit');
    return this.child.exitCode;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
  }
}
