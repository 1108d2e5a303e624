import { type ChildProcess, spawn } from 'node:child_process';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { type Exit, type Launch, STOP_SIGNALS, start } from './child';
import { killTree, signalIfAlive, TREE_MARK, TREE_VARIABLE } from './process-tree';

/** How long the agent gets to leave by itself, after its input closes and again after a signal. */
const GRACE_MS = 2000;
const POSIX = process.platform !== 'win32';

export interface AgentProcess {
  stdin: Writable;
  stdout: Readable;
  /** Resolves when the agent has ended, and everything that it started has been killed. */
  exited: Promise<Exit>;
  /** Closes the agent's input, and stops it if it stays. */
  dismiss(): void;
}

export async function startAgent({ argv, env, deaf }: Launch): Promise<AgentProcess> {
  const { child, exited } = await start(
    { argv, env: { ...env, [TREE_VARIABLE]: TREE_MARK } },
    { stdio: ['pipe', 'pipe', 'inherit'], detached: POSIX, windowsHide: true },
  );
  const { pid, stdin, stdout } = child as ChildProcess & { pid: number; stdin: Writable; stdout: Readable };
  const reaper = POSIX ? postReaper(pid) : undefined;
  // Node discards the output of a child that exits while nobody listens, and the relay is still loading.
  stdout.on('readable', holdOutput);
  stdin.on('error', () => {});

  const stop = (signal: NodeJS.Signals): void => {
    stdin.end();
    if (POSIX && !deaf) signalIfAlive(-pid, signal);
    setTimeout(killTree, GRACE_MS, pid, TREE_MARK).unref();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);

  return {
    stdin,
    get stdout(): Readable {
      return stdout.off('readable', holdOutput);
    },
    exited: exited.finally(() => {
      killTree(pid, TREE_MARK);
      reaper?.kill('SIGKILL');
    }),
    dismiss(): void {
      stdin.end();
      // An agent that waits for a slow IDE to read its last words is not stuck.
      const timer = setTimeout(() => (stdout.isPaused() ? timer.refresh() : stop('SIGTERM')), GRACE_MS).unref();
    },
  };
}

function holdOutput(): void {}

/** A shell that sleeps on a pipe from this process, and so wakes even if this process dies of SIGKILL. */
function postReaper(leader: number): ChildProcess {
  const script = join(import.meta.dirname, 'reaper.js');
  return spawn(
    '/bin/sh',
    ['-c', 'read _; exec "$@"', 'acp-guard-reaper', process.execPath, script, `${leader}`, TREE_MARK],
    {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    },
  );
}
