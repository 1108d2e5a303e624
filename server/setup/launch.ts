// Launch commands that work without the shell's PATH, with and without the guard in front.

import { closeSync, existsSync, openSync, readSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import which from 'which';
import { dataFolder } from '../../proxy/home';
import { expandHome } from '../../proxy/policy/paths';

/** What an IDE started from the desktop can count on. */
export const BARE_PATH =
  process.platform === 'win32' ? join(process.env.SystemRoot ?? 'C:\\Windows', 'System32') : '/usr/bin:/bin';

const GUARD_PROGRAM = /(^|[\\/])acp-guard(\.js|\.cmd|\.exe|@[^\\/]+)?$/i;
const SHEBANG_BYTES = 256;

/** The folder is resolved, since fnm's lasts only as long as a shell. The file is not: its link survives upgrades. */
export function locate(program: string, path?: string): string | undefined {
  const found = which.sync(program, { nothrow: true, path });
  return found ? join(realpathSync(dirname(found)), basename(found)) : undefined;
}

/** The interpreter and options in a `#!/usr/bin/env` line, which would be looked up on the PATH. */
function interpreterOf(file: string): string[] {
  const head = Buffer.alloc(SHEBANG_BYTES);
  try {
    const descriptor = openSync(file, 'r');
    readSync(descriptor, head);
    closeSync(descriptor);
  } catch {
    // A program may be executable without being readable.
    return [];
  }
  return /^#!\s*\S*\/env\s+(?:-S\s+)?(\w.*)/.exec(head.toString())?.[1]?.trim().split(/\s+/) ?? [];
}

/** The command with absolute paths for its program and that program's interpreter, if it can be found. */
export function absolute([program = '', ...args]: string[], path?: string): string[] | undefined {
  const named = expandHome(program, homedir());
  // The IDE resolves a relative path in each project.
  if (!isAbsolute(named) && basename(named) !== named) return [program, ...args];
  const file = isAbsolute(named) ? named : locate(named, path);
  if (!file || !which.sync(file, { nothrow: true })) return undefined;
  const [interpreter, ...options] = interpreterOf(file);
  // A version manager keeps each Node beside the programs that were installed with it.
  const runner = interpreter && (locate(interpreter, dirname(file)) ?? locate(interpreter, path));
  if (runner) return [runner, ...options, file, ...args];
  return interpreter === 'node' ? [process.execPath, ...options, file, ...args] : [file, ...args];
}

/** This installation: Node, then the script. */
export function guardProgram(): string[] {
  const linked = locate('node');
  const node = linked && realpathSync(linked) === realpathSync(process.execPath) ? linked : process.execPath;
  return [node, join(import.meta.dirname, 'acp-guard.js')];
}

/** An IDE does not see the shell's variables, so a data folder that was chosen there goes into the entry. */
export function guardEnvironment(): Record<string, string> {
  return process.env.ACP_GUARD_HOME ? { ACP_GUARD_HOME: dataFolder() } : {};
}

export interface GuardedLaunch {
  /** The words that start the guard, wherever it was installed. */
  guard: string[];
  /** `run` and its options. */
  run: string[];
  /** Empty if the agent is named in `ACP_TARGET_CMD`. */
  agent: string[];
}

export function splitGuarded(argv: string[]): GuardedLaunch | undefined {
  const run = argv.findIndex((word, at) => word === 'run' && GUARD_PROGRAM.test(argv[at - 1] ?? ''));
  if (run === -1) return undefined;
  let end = run + 1;
  while (argv[end]?.startsWith('--') && argv[end] !== '--') end += argv[end] === '--agent' ? 2 : 1;
  return {
    guard: argv.slice(0, run),
    run: argv.slice(run, end),
    agent: argv.slice(argv[end] === '--' ? end + 1 : end),
  };
}

export function guarded(agent: string[], run: string[] = ['run']): string[] {
  return [...guardProgram(), ...run, ...(agent.length > 0 ? ['--', ...agent] : [])];
}

/** Whether the program, and the script that it runs, are still where the command says. */
export function isInPlace([program = '', script = '']: string[]): boolean {
  return isAbsolute(program) && existsSync(program) && (!isAbsolute(script) || existsSync(script));
}
