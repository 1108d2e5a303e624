// Turns any action into its effects.
import { unescape as percentDecode } from 'node:querystring';
import type { Action, FileChange } from './action';
import type { Effect, Invocation } from './effects/effect';
import type { Look } from './look/look';
import { expandHome, normalize } from './paths';
import { analyseCommand } from './shell/shell';

export interface Analysis {
  effects: Effect[];
  invocations: Invocation[];
  /** The action provably changes nothing. */
  readOnly: boolean;
}

/** Tools differ in whether they resolve `..` before or after symlinks, so a path is judged both ways. */
function meaningsOf(spelled: string, look: Look, followLast: boolean = true): string[] {
  const path = look.absolute(expandHome(spelled, look.world.home), look.cwd);
  return [...new Set([path, normalize(path)].map((each) => look.resolve(each, look.cwd, followLast)))];
}

function effectsOfChange({ op, path, to }: FileChange, look: Look): Effect[] {
  const writes = (spelled: string): Effect[] =>
    meaningsOf(spelled, look).map((each) => ({ kind: 'write', path: each, how: 'replace' }));
  if (op === 'write') return writes(path);
  const removals = meaningsOf(path, look, /[\\/]$/.test(path)).flatMap((each): Effect[] => [
    { kind: 'sweep', path: each, by: 'delete' },
    { kind: 'delete', path: each, how: to === undefined ? 'remove' : 'move', deep: true },
  ]);
  if (to === undefined) return removals;
  return [
    ...removals,
    ...meaningsOf(path, look, false).map((each): Effect => ({ kind: 'read', path: each })),
    ...writes(to),
  ];
}

function effectsOf(action: Action, look: Look): Effect[] {
  switch (action.kind) {
    case 'write':
      return action.changes.flatMap((change) => effectsOfChange(change, look));
    case 'read':
      return meaningsOf(action.path, look).map((path) => ({ kind: 'read', path }));
    case 'search': {
      const { pattern, ignoreCase, glob } = action;
      const selection = glob?.startsWith('!') ? { exclude: [glob.slice(1)] } : { include: glob ? [glob] : [] };
      const search = { kind: 'read', deep: true, matching: { pattern, ignoreCase }, ...selection } as const;
      return meaningsOf(action.path, look).map((path) => ({ ...search, path }));
    }
    case 'fetch': {
      const path = /^file:\/\/(?:localhost)?(?:\/(?=\w:))?([^?#]*)/i.exec(action.url)?.[1];
      return path ? effectsOf({ kind: 'read', path: percentDecode(path) }, look) : [];
    }
    default:
      return [];
  }
}

export function analyse(action: Action, look: Look): Analysis {
  if (action.kind === 'command')
    return analyseCommand(action.command, action.cwd ? look.resolve(action.cwd, look.cwd) : look.cwd, look);
  return {
    effects: effectsOf(action, look),
    invocations: [],
    readOnly: action.kind === 'read' || action.kind === 'search',
  };
}
