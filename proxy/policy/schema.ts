import * as z from 'zod/mini';
import { AdvisorSettings } from '../advisor/settings';
import { SandboxSettings } from '../sandbox/settings';
import { Decision } from './action';
import { AllowLists, McpTools } from './allow-lists';
import { ruleById } from './rules';

const text = z.string().check(z.minLength(1));

const PathRule = z.strictObject({
  /** Gitignore syntax, from the project's root; or absolute, or starting with `~/`. */
  pattern: text,
  read: z.optional(Decision),
  write: z.optional(Decision),
  reason: z.optional(z.string()),
});

const CommandRule = z.strictObject({
  id: text,
  program: text,
  /** Words and flags that must all be among the arguments. */
  args: z._default(z.array(text), []),
  decision: Decision,
  reason: z.optional(z.string()),
});

/** Lets one rule pass one thing. Every field that is given must match. */
export const Exception = z.strictObject({
  id: z.optional(text),
  rule: text,
  /** Matches the verdict's target. */
  target: z.optional(text),
  /** Matches the whole command line exactly. */
  command: z.optional(text),
  /** A project's root folder. */
  project: z.optional(text),
  /** Spent by the first action that it lets pass. Needs an id. */
  once: z.optional(z.boolean()),
  note: z.optional(z.string()),
});
export type Exception = z.infer<typeof Exception>;

/** A misspelt id would silently change nothing. The advisor, the sandbox and the allow-lists have ids of their own. */
const RuleDecisions = z.record(z.string(), Decision).check((context) => {
  for (const id of Object.keys(context.value)) {
    if (ruleById(id) || /^(?:advisor|sandbox|allowed)\./.test(id)) continue;
    context.issues.push({ code: 'custom', input: id, path: [id], message: 'There is no such rule' });
  }
});

/** What a project's `.acp-guard.json` may hold too. There it can only make decisions stricter. */
const ruleKeys = {
  $schema: z.optional(z.string()),
  rules: z._default(RuleDecisions, {}),
  paths: z._default(z.array(PathRule), []),
  commands: z._default(z.array(CommandRule), []),
};

export const ProjectPolicy = z.strictObject(ruleKeys);
export type ProjectPolicy = z.infer<typeof ProjectPolicy>;

export const Policy = z.strictObject({
  version: z.optional(z.literal(1)),
  preset: z._default(z.enum(['standard', 'strict', 'observe']), 'standard'),
  ...ruleKeys,
  exceptions: z._default(z.array(Exception), []),
  allowed: z.prefault(AllowLists, {}),
  mcpTools: z._default(McpTools, {}),
  /** `actions` leaves prompts, answers, plans and tool output out of the record. */
  record: z._default(z.enum(['everything', 'actions']), 'everything'),
  advisor: z.prefault(AdvisorSettings, {}),
  sandbox: z.prefault(SandboxSettings, {}),
});
export type Policy = z.infer<typeof Policy>;
