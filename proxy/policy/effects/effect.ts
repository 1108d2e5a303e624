// What an action does, whichever tool or program does it. The rules judge effects, never text.
import type { Decision, EffectSummary } from '../action';
import type { RuleId } from '../rules';

/** Stands for a part of a word that is only known when the command runs. Unicode keeps it out of real text. */
export const UNKNOWN = '\uFDD0';

/** One simple command, as the analyser found it. */
export interface Invocation {
  program: string;
  args: string[];
  /** As it is written in the command line. */
  text: string;
}

/** Which files below a folder a program visits. */
export interface Selection {
  /** Globs on the name, or on the path if they hold a slash. */
  include?: string[];
  exclude?: string[];
  skipsHidden?: boolean;
  skipsIgnored?: boolean;
}

export interface Read extends Selection {
  kind: 'read';
  path: string;
  /** Also everything below it. */
  deep?: boolean;
  /** It shows only the lines that match this regular expression. */
  matching?: { pattern: string; ignoreCase?: boolean };
}

export interface Write {
  kind: 'write';
  path: string;
  /** `add` keeps whatever is there: appending, touching, making a folder. */
  how: 'replace' | 'add';
}

/** What an earlier part of the command has stashed or committed: the edits, or the untracked files too. */
export type Saved = 'edits' | 'all';

export interface Delete {
  kind: 'delete';
  path: string;
  /** `empty` leaves the file without its content; `move` keeps the content elsewhere. */
  how: 'remove' | 'empty' | 'move';
  deep: boolean;
  saved?: Saved;
}

/** A program aimed at a whole folder. It only matters for the few folders that must never be wiped. */
export interface Sweep {
  kind: 'sweep';
  path: string;
  by: 'delete' | 'glob' | 'find' | 'permissions';
  /** The other machine that the path is on. */
  remote?: string;
}

/** Work that a git command would throw away, if there is any. */
export type GitWork =
  | { of: 'edits'; pathspecs: string[]; staged: boolean; revision?: string }
  | { of: 'untracked'; pathspecs: string[]; folders: boolean; ignored: 'no' | 'too' | 'only'; except: string[] }
  | { of: 'stash'; entry?: string }
  | { of: 'branch'; names: string[]; keptBy?: string }
  | { of: 'worktree' | 'submodules' | 'unreachable' };

export interface Discard {
  kind: 'discard';
  /** The folder that git runs in. */
  path: string;
  work: GitWork;
  saved?: Saved;
}

/** An effect that needs no look at the disk: the program's table already names its rule. */
export interface Hazard {
  kind: 'hazard';
  rule: RuleId;
  verb: string;
  target: string;
}

export type Effect = (Read | Write | Delete | Sweep | Discard | Hazard | { kind: 'use'; path: string }) & {
  source?: Invocation;
};

/** A rule's objection to one effect, before the policy has had its say. */
export interface Finding {
  rule: RuleId;
  target?: string;
  /** Completes "This …": `deletes ~/Documents`. */
  what: string;
  unknown?: boolean;
}

/** A finding with the decision that the policy gives it. */
export interface Objection extends Omit<Finding, 'rule'> {
  rule: string;
  decision: Decision;
  advice: string;
  locked?: boolean;
  source?: Invocation;
}

export function summarize(effect: Effect): EffectSummary[] {
  switch (effect.kind) {
    case 'read':
      return [{ verb: effect.matching && effect.deep ? 'searches' : 'reads', target: effect.path }];
    case 'write':
      return [{ verb: 'writes', target: effect.path }];
    case 'delete':
      return [{ verb: { remove: 'deletes', empty: 'empties', move: 'moves' }[effect.how], target: effect.path }];
    case 'discard':
      return [{ verb: `discards git work (${effect.work.of}) in`, target: effect.path }];
    case 'hazard':
      return [{ verb: effect.verb, target: effect.target }];
    default:
      return [];
  }
}
