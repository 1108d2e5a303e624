// Starting the program that the guard stands in front of.
import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import spawn from 'cross-spawn';
import { codeOf, messageOf, UserError } from '../errors';

export interface Launch {
  argv: string[];
  env: NodeJS.ProcessEnv;
  /** A signal would kill its sandbox outright, so it is asked to leave only by closing its input. */
  deaf?: boolean;
}

export interface Exit {
  exitCode?: number;
  signal?: NodeJS.Signals;
}

export const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

const NOT_FOUND = 127;
const NOT_EXECUTABLE = 126;

/** The exit status as a shell reports it. */
export function statusOf({ exitCode, signal }: Exit): number {
  return signal ? 128 + constants.signals[signal] : (exitCode ?? 1);
}

export async function start(
  { argv: [program = '', ...args], env }: Launch,
  options: SpawnOptions,
): Promise<{ child: ChildProcess; exited: Promise<Exit> }> {
  const cannotStart = (error: unknown): never => {
    if (codeOf(error) !== 'ENOENT') throw new UserError(`Cannot start ${program}: ${messageOf(error)}`, NOT_EXECUTABLE);
    const advice = "Install it, or give its absolute path: an IDE's PATH is often shorter than a shell's.";
    throw new UserError(`Cannot start ${program}: no such program. ${advice}`, NOT_FOUND);
  };
  const child = spawn(program, args, { ...options, env });
  await once(child, 'spawn').catch(cannotStart);
  // On Windows a missing program shows only when its shell exits.
  const exited = once(child, 'exit').then(
    ([exitCode, signal]): Exit => (signal ? { signal } : { exitCode }),
    cannotStart,
  );
  return { child, exited };
}

/** Runs a program on this process's own stdio, and gives its exit status. */
export async function handOver(launch: Launch): Promise<number> {
  const { child, exited } = await start(launch, { stdio: 'inherit' });
  for (const signal of STOP_SIGNALS) {
    // A terminal sends Ctrl-C to the child as well, and many programs quit on the second.
    process.on(signal, () => (signal === 'SIGINT' && process.stdin.isTTY) || child.kill(signal));
  }
  return statusOf(await exited);
}
