import { execFileSync, type SpawnOptionsWithoutStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';

export const REPOSITORY = resolve(import.meta.dirname, '../..');
export const CLI = join(REPOSITORY, 'dist/acp-guard.js');

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** A throwaway home folder with an empty project in it, and the environment that points the guard at them. */
export class Scratch {
  readonly folder: string;
  readonly home: string;
  readonly project: string;
  readonly data: string;
  readonly env: NodeJS.ProcessEnv;

  /** `program` is Node and the guard's script. */
  constructor(private readonly program: [string, string] = [process.execPath, CLI]) {
    // Not under the system's temp folder, whose content the judge regards as disposable.
    const parent = join(REPOSITORY, '.scratch');
    mkdirSync(parent, { recursive: true });
    this.folder = realpathSync(mkdtempSync(join(parent, 's-')));
    this.home = join(this.folder, 'home');
    this.project = join(this.home, 'project');
    this.data = join(this.home, '.acp-guard');
    for (const folder of [this.project, join(this.folder, 'tmp')]) mkdirSync(folder, { recursive: true });
    this.env = {
      NODE_ENV: 'production',
      PATH: process.env.PATH,
      HOME: this.home,
      USERPROFILE: this.home,
      TMPDIR: join(this.folder, 'tmp'),
      ACP_GUARD_PORT: '0',
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CEILING_DIRECTORIES: this.folder,
    };
    this.git('init', '-q', '-b', 'main');
  }

  /** Writes files, by path from the project. */
  write(files: Record<string, string | Uint8Array>): void {
    for (const [path, content] of Object.entries(files)) {
      const file = resolve(this.project, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
  }

  setPolicy(policy: object): void {
    this.write({ [join(this.data, 'policy.json')]: JSON.stringify(policy) });
  }

  git(...args: string[]): string {
    const identity = ['-c', 'user.name=dev', '-c', 'user.email=dev@example.com'];
    return execFileSync('git', [...identity, ...args], { cwd: this.project, env: this.env, encoding: 'utf8' });
  }

  /** Starts the built CLI in the project. */
  spawn(args: string[], options: Omit<SpawnOptionsWithoutStdio, 'env'> & { env?: Record<string, string> } = {}) {
    return spawn(this.program[0], [this.program[1], ...args], {
      cwd: this.project,
      ...options,
      env: { ...this.env, ...options.env },
    });
  }

  /** Runs the built CLI to its end. */
  async cli(args: string[], options: { input?: string; env?: Record<string, string> } = {}): Promise<Finished> {
    const child = this.spawn(args, { env: options.env });
    child.stdin.on('error', () => {}).end(options.input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { code, stdout, stderr };
  }

  [Symbol.dispose](): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
