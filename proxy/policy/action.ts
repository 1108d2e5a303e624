// What the judge is asked, and what it answers.
import * as z from 'zod/mini';

export interface FileChange {
  op: 'write' | 'delete' | 'move';
  path: string;
  /** Where a move puts the file. */
  to?: string;
  /** The present content if the gate already has it, or null if it knows that there is no such file. */
  before?: string | null;
  /** The whole proposed content, where the gate can work it out. */
  after?: string;
}

export const Setting = z.enum(['agent', 'model', 'provider', 'signIn', 'mode', 'mcpServer']);
export type Setting = z.infer<typeof Setting>;

/** The actions that are recorded just as they are judged. Relative paths start at the session's folder. */
export const plainActions = [
  z.object({ kind: z.literal('command'), command: z.string(), cwd: z.optional(z.string()) }),
  z.object({ kind: z.literal('read'), path: z.string() }),
  z.object({
    kind: z.literal('search'),
    /** A regular expression, matched against the content of the files under `path`. */
    pattern: z.string(),
    path: z.string(),
    glob: z.optional(z.string()),
    ignoreCase: z.optional(z.boolean()),
  }),
  z.object({ kind: z.literal('fetch'), url: z.string() }),
  z.object({ kind: z.literal('connect'), host: z.string(), port: z.number() }),
  z.object({
    kind: z.literal('tool'),
    name: z.string(),
    server: z.optional(z.string()),
    input: z.optional(z.unknown()),
  }),
  z.object({ kind: z.literal('setting'), setting: Setting, value: z.string() }),
] as const;

export type Action = (z.infer<(typeof plainActions)[number]> | { kind: 'write'; changes: FileChange[] }) & {
  /** The MCP tool that has this effect, so that the policy for that tool applies as well. */
  via?: { server: string; name: string };
};

export const Decision = z.enum(['allow', 'ask', 'deny']);
export type Decision = z.infer<typeof Decision>;

export const Verdict = z.object({
  decision: Decision,
  /** A stable id. `default` when no rule has anything to say. */
  rule: z.string(),
  /** Written for the model: what would be lost, and what to do instead. */
  reason: z.string(),
  /** No policy, exception or answer lets it pass. */
  locked: z.optional(z.boolean()),
  /** What is at stake: an absolute path, a branch, a table, a host. Incidents are grouped by it. */
  target: z.optional(z.string()),
  /** The offending part of a command, as it is written there. */
  excerpt: z.optional(z.string()),
  /** The policy exception that let it pass. */
  exception: z.optional(z.string()),
  /** It was allowed, but would be stopped with this decision if the preset were not `observe`. */
  unenforced: z.optional(Decision),
  /** It rests on a disk or a repository that could not be consulted, as in an imported log. */
  unknown: z.optional(z.boolean()),
});
export type Verdict = z.infer<typeof Verdict>;

/** An effect as people read it: `{ verb: 'deletes', target: '/work/app/notes' }`. */
export const EffectSummary = z.object({ verb: z.string(), target: z.string() });
export type EffectSummary = z.infer<typeof EffectSummary>;

export interface Judgement {
  verdict: Verdict;
  /** Each simple command that was found, inside wrappers too. */
  commands: string[];
  effects: EffectSummary[];
  /** The action provably changes nothing. */
  readOnly: boolean;
  /** Absolute paths that do not exist yet and that the action would make. */
  creates: string[];
}
