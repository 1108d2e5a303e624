// Finds and kills everything that an agent started, including what left its process group or lost its parent.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** Set for the agent, and inherited by what it starts. */
export const TREE_VARIABLE = 'ACP_GUARD_TREE';
export const TREE_MARK = `${process.pid}-${Date.now()}`;

interface Process {
  pid: number;
  parent: number;
  group: number;
  environment: string;
}

function linuxProcesses(): Process[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
        const [, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
        const environment = readFileSync(`/proc/${pid}/environ`, 'latin1');
        return { pid: Number(pid), parent: Number(parent), group: Number(group), environment };
      } catch {
        return []; // It has ended, or is another user's.
      }
    });
}

function bsdProcesses(): Process[] {
  const options = { encoding: 'latin1', maxBuffer: Number.POSITIVE_INFINITY } as const;
  const table = spawnSync('/bin/ps', ['-xEww', '-o', 'pid=,ppid=,pgid=,command='], options).stdout ?? '';
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) (.*)$/gm)].map(([, pid, parent, group, environment = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    environment,
  }));
}

/** Signals a process, or with a negative number a group, that may have ended already. */
export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {}
}

export function killTree(leader: number, mark: string): void {
  if (process.platform === 'win32') {
    spawnSync('taskkill', ['/pid', String(leader), '/t', '/f'], { windowsHide: true });
    return;
  }
  const all = process.platform === 'linux' ? linuxProcesses() : bsdProcesses();
  const tree = new Set(
    all.filter(({ group, environment }) => group === leader || environment.includes(`${TREE_VARIABLE}=${mark}`)),
  );
  for (const member of tree) for (const other of all) if (other.parent === member.pid) tree.add(other);
  for (const pid of [-leader, ...[...tree].map((member) => member.pid)]) signalIfAlive(pid, 'SIGKILL');
}
