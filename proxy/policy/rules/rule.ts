import type { Decision } from '../action';

/** A rule is one entry. The tests run its examples; the rule reference and the Policy page show it. */
export interface Rule<Id extends string = string> {
  id: Id;
  decision: Decision;
  /** No policy, exception or answer lets it pass. */
  locked?: boolean;
  /** It holds in the `root` context too. */
  root?: boolean;
  summary: string;
  /** What to do instead. In a verdict it follows a sentence on what would be lost. */
  reason: string;
  /** Commands, judged in a project that has edits, untracked files, a stash and an unmerged branch `spike`. */
  examples: { stops: string[]; passes: string[] };
}

export interface Family<Id extends string = string> {
  title: string;
  rules: Rule<Id>[];
}

/** Keeps the ids as literal types, so that a misspelt one does not compile. */
export function family<const Id extends string>(title: string, rules: Rule<Id>[]): Family<Id> {
  return { title, rules };
}
