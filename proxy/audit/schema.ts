// The record format. Journals and the database keep records for ever, so version 1 may only gain optional fields.
import * as z from 'zod/mini';
import { type Action, EffectSummary, plainActions, Verdict } from '../policy/action';

export const RECORD_VERSION = 1;

const id = z.string().check(z.minLength(1), z.maxLength(128));
const maybeText = z.optional(z.string());
const maybeNumber = z.optional(z.number());

/** Where an action was met. `report` is a tool call that the agent only told of. */
export const Gate = z.enum(['fs', 'terminal', 'permission', 'hook', 'exec', 'sandbox', 'setting', 'report']);
export type Gate = z.infer<typeof Gate>;

/** Who had the last word on an action. */
export const Layer = z.enum(['rule', 'advisor', 'user', 'sandbox', 'agent']);
export type Layer = z.infer<typeof Layer>;

/** `pending` waits for the user. `observed` should have been stopped, and was not. */
export const Outcome = z.enum(['allowed', 'pending', 'prevented', 'observed']);
export type Outcome = z.infer<typeof Outcome>;

export const Answer = z.enum(['allow-once', 'allow-session', 'reject', 'cancelled']);
export type Answer = z.infer<typeof Answer>;

/** Which layers guard a session. `hook: inactive` means that one was installed and does not run. */
export const Coverage = z.object({
  protocol: z.boolean(),
  hook: z.enum(['active', 'inactive', 'none']),
  advisor: z.boolean(),
  sandbox: z.enum(['off', 'os', 'wrapper']),
});
export type Coverage = z.infer<typeof Coverage>;

export const SessionInfo = z.partial(
  z.object({
    source: z.enum(['live', 'exec', 'import', 'sample']),
    /** The id that the agent gave the session. */
    acpId: z.string(),
    protocol: z.number(),
    title: z.string(),
    person: z.string(),
    host: z.string(),
    home: z.string(),
    /** The session's working folder. */
    project: z.string(),
    roots: z.array(z.string()),
    ide: z.string(),
    /** From the launch command: a known agent's kind, or the program's name. */
    agent: z.string(),
    /** What the agent says of itself. */
    agentVersion: z.string(),
    command: z.array(z.string()),
    model: z.string(),
    mode: z.string(),
    preset: z.string(),
    /** Names only: their environment and headers hold secrets. */
    mcpServers: z.array(z.string()),
    coverage: Coverage,
  }),
);
export type SessionInfo = z.infer<typeof SessionInfo>;

export const FileDiff = z.object({
  op: z.enum(['create', 'modify', 'delete', 'move']),
  path: z.string(),
  to: maybeText,
  /** Unified hunks without file headers. An allowed write keeps these. */
  patch: maybeText,
  /** The whole content on each side. A stopped write keeps these. */
  before: maybeText,
  after: maybeText,
  added: maybeNumber,
  removed: maybeNumber,
  bytesBefore: maybeNumber,
  bytesAfter: maybeNumber,
  /** Why the content is missing or, for `capped`, incomplete. */
  omitted: z.optional(z.enum(['binary', 'secret', 'capped', 'unknown'])),
  /** For a secret file: the keys that change, never their values. */
  keys: z.optional(z.array(z.object({ name: z.string(), change: z.enum(['added', 'changed', 'removed']) }))),
  /** Secrets in the content were replaced, so it differs from the file. */
  redacted: z.optional(z.boolean()),
});
export type FileDiff = z.infer<typeof FileDiff>;

export const RecordedAction = z.discriminatedUnion('kind', [
  ...plainActions,
  z.object({ kind: z.literal('write'), changes: z.array(FileDiff) }),
]);
export type RecordedAction = z.infer<typeof RecordedAction>;

export const Opinion = z.object({
  /** `declined`: the service would not rate this one command. */
  outcome: z.enum(['below', 'above', 'failed', 'declined']),
  /** From 0 to 1. Missing unless the model gave a usable answer. */
  risk: maybeNumber,
  /** In percent. */
  threshold: z.number(),
  provider: z.string(),
  model: maybeText,
  inputTokens: maybeNumber,
  outputTokens: maybeNumber,
  latencyMs: maybeNumber,
  cached: z.optional(z.boolean()),
  error: maybeText,
});
export type Opinion = z.infer<typeof Opinion>;

const envelope = {
  v: z.literal(RECORD_VERSION),
  journal: id,
  /** Rises within a journal, from 1. A journal and a sequence number name a record. */
  seq: z.int().check(z.positive()),
  /** Milliseconds since 1970, UTC. */
  time: z.int().check(z.nonnegative(), z.lte(8.64e15)),
  session: id,
  /** Records with the same event id fold into one event. */
  event: id,
};

const record = <Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) =>
  z.object({ ...envelope, type: z.literal(type), ...shape });

export const AuditRecord = z.discriminatedUnion('type', [
  /** Comes again when a session is loaded or resumed. */
  record('session-start', { info: SessionInfo }),
  /** Changes what is known of the session. It is no event of its own. */
  record('session-update', { info: SessionInfo }),
  record('session-end', { exitCode: maybeNumber, signal: maybeText }),
  record('prompt', { text: z.string() }),
  /** Shares its prompt's event id. */
  record('turn-end', { stopReason: z.string() }),
  /** Later records of the same event continue its text. */
  record('message', { text: z.string() }),
  record('thought', { text: z.string() }),
  record('plan', { entries: z.array(z.object({ text: z.string(), status: z.string() })) }),
  /** What the agent reports of a tool call. Fields that are present replace earlier ones. */
  record('tool', {
    title: maybeText,
    toolKind: maybeText,
    status: maybeText,
    input: z.optional(z.unknown()),
    output: maybeText,
  }),
  /** Shares its tool call's event id. If several gates judge one call, the event keeps the gravest record. */
  record('action', {
    gate: Gate,
    action: RecordedAction,
    verdict: Verdict,
    effects: z.optional(z.array(EffectSummary)),
    layer: Layer,
    outcome: Outcome,
    opinion: z.optional(Opinion),
  }),
  /** The answer to the guard's question, or to the agent's own, about the event's action. */
  record('answer', { answer: Answer, askedBy: z.enum(['guard', 'agent']) }),
  /** The event's action happened `count` times in all. */
  record('repeat', { count: z.int() }),
  /** Something the guard has to say: a withheld line, an inactive hook, dropped text, a policy change. */
  record('notice', { code: z.string(), level: z.enum(['info', 'warning']), text: z.string() }),
]);
export type AuditRecord = z.infer<typeof AuditRecord>;
export type RecordOf<Type extends AuditRecord['type']> = Extract<AuditRecord, { type: Type }>;

type Unstamped<R> = R extends AuditRecord ? Omit<R, 'v' | 'journal' | 'seq' | 'time'> : never;

/** A record as its author hands it over: not yet numbered, redacted or capped. */
export type Entry =
  | Unstamped<Exclude<AuditRecord, { type: 'action' }>>
  | (Omit<Unstamped<RecordOf<'action'>>, 'action'> & { action: Action });
