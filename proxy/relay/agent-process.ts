import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Exit, type Launch, STOP_SIGNALS, start } from './child';
import { killTree, signalIfAlive, TREE_MARK, TREE_VARIABLE } from './process-tree';

/** How long the agent gets to leave by itself, after its input closes and again after a signal. */
const GRACE_MS = 2000;
/** An agent that still owes the IDE an answer may be silent for longer, above all while it starts. */
const ANSWER_MS = 5000;
const FIRST_ANSWER_MS = 15_000;
/** After this, talking wins it no more time. */
const LAST_ANSWER_MS = 20_000;
/** How long output may stay open after the agent's whole tree has gone. */
const LAST_WORDS_MS = 1000;
const CHECK_MS = 250;
const POSIX = process.platform !== 'win32';

export interface AgentProcess {
  stdin: Writable;
  stdout: Readable;
  /** Resolves when the agent has ended, and everything that it started has been killed. */
  exited: Promise<Exit>;
  /** Resolves a while after this process was told to stop. By then the agent has been killed. */
  stopped: Promise<void>;
  /** Resolves when there has been time to read what an agent that has ended left in its output. */
  lastWords(): Promise<void>;
  /** Closes the agent's input, and stops it if it stays. */
  dismiss(owesAnswers?: () => boolean): void;
}

export async function startAgent({ argv, env, deaf }: Launch): Promise<AgentProcess> {
  const { child, exited } = await start(
    { argv, env: { ...env, [TREE_VARIABLE]: TREE_MARK } },
    { stdio: ['pipe', 'pipe', 'inherit'], detached: POSIX, windowsHide: true },
  );
  const { pid, stdin, stdout } = child as ChildProcess & { pid: number; stdin: Writable; stdout: Socket };
  const reaper = POSIX ? postReaper(pid) : undefined;
  // Node discards the output of a child that exits while nobody listens, and the relay is still loading.
  stdout.on('readable', holdOutput);
  stdin.on('error', () => {});

  const stop = (signal: NodeJS.Signals): void => {
    // After its end, the agent's process id may be another's.
    if (child.exitCode !== null || child.signalCode !== null) return;
    stdin.end();
    if (POSIX && !deaf) signalIfAlive(-pid, signal);
    setTimeout(killTree, GRACE_MS, pid, TREE_MARK).unref();
  };
  const signalled = new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, stop).on(signal, resolve);
  });

  /** Waits until the agent has had the time that it is allowed. Waiting for a slow IDE to read costs it none. */
  const outlast = async (allowedMs: () => number, outputRenews?: () => boolean): Promise<void> => {
    for (let waited = 0, read = stdout.bytesRead; waited < allowedMs(); read = stdout.bytesRead) {
      await sleep(CHECK_MS);
      waited = stdout.isPaused() || (stdout.bytesRead > read && outputRenews?.()) ? 0 : waited + CHECK_MS;
    }
  };

  return {
    stdin,
    get stdout(): Readable {
      return stdout.off('readable', holdOutput);
    },
    exited: exited.finally(() => {
      killTree(pid, TREE_MARK);
      reaper?.kill('SIGKILL');
    }),
    stopped: signalled.then(() => sleep(GRACE_MS)),
    lastWords: () => outlast(() => LAST_WORDS_MS),
    dismiss(owesAnswers = () => false): void {
      stdin.end();
      const allowedMs = (): number => (!owesAnswers() ? GRACE_MS : stdout.bytesRead > 0 ? ANSWER_MS : FIRST_ANSWER_MS);
      const deadline = Date.now() + LAST_ANSWER_MS;
      void outlast(allowedMs, () => owesAnswers() && Date.now() < deadline).then(() => stop('SIGTERM'));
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
