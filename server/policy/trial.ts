// Judges a command or a path that someone typed. Nothing is run or recorded.

import { homedir } from 'node:os';
import { posix, resolve } from 'node:path';
import * as z from 'zod/mini';
import type { Action, Judgement } from '../../proxy/policy/action';
import { judge } from '../../proxy/policy/judge';
import { expandHome } from '../../proxy/policy/paths';
import { rootsOf } from '../../proxy/policy/roots';
import type { Policy } from '../../proxy/policy/schema';
import { localWorld, unknownWorld } from '../../proxy/policy/world';

const IMAGINED_HOME = '/home/you';

export const Trial = z.object({
  kind: z.enum(['command', 'write', 'read']),
  text: z.string().check(z.minLength(1), z.maxLength(10_000)),
  project: z.optional(z.string().check(z.maxLength(4096))),
});

type Result = Pick<Judgement, 'verdict' | 'effects'> & { place: { project: string; home: string } };

/** A verdict tells what is on the disk, so only the machine's owner may have theirs looked at. */
export function tryPolicy({ kind, text, project }: z.infer<typeof Trial>, policy: Policy, isOwner: boolean): Result {
  const isReal = isOwner && project !== undefined;
  const home = isReal ? homedir() : IMAGINED_HOME;
  const expand = (path: string): string => expandHome(path, home);
  const cwd = (isReal ? resolve : posix.resolve)(home, expand(project ?? 'project'));
  const world = isReal ? localWorld() : unknownWorld({ home, platform: 'linux' });
  const actions: Record<typeof kind, Action> = {
    command: { kind: 'command', command: text },
    write: { kind: 'write', changes: [{ op: 'write', path: expand(text) }] },
    read: { kind: 'read', path: expand(text) },
  };
  const { verdict, effects } = judge(actions[kind], {
    policy,
    cwd,
    roots: rootsOf([cwd], world),
    context: 'user',
    world,
  });
  return { verdict, effects, place: { project: cwd, home } };
}
