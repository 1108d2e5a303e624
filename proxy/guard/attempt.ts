// What a gate hands to the guard, and what it gets back.
import type { Session } from '../acp/session';
import type { TrackedCall } from '../acp/tracked-call';
import type { Answer, Gate } from '../audit/schema';
import type { Action, Judgement, Verdict } from '../policy/action';

export interface Attempt {
  session: Session;
  gate: Gate;
  action: Action;
  /** The tool call that it belongs to, where the gate knows. */
  call?: TrackedCall;
  /** The gate's own verdict, on what the rules know nothing of. The policy still applies to it. */
  verdict?: Verdict;
  /** Aborts when whoever asked has stopped waiting. */
  signal?: AbortSignal;
}

export interface Ruling {
  allowed: boolean;
  /** The user said yes to the guard's own question, and need not be asked by the agent too. */
  approved?: boolean;
  /** Refused only because the wait for an answer was called off. */
  cancelled?: boolean;
  /** Refused only because the journal cannot be written, so there is no event to link to. */
  unrecorded?: boolean;
  /** For the model, when refused. */
  reason: string;
  event: string;
  /** The tool call that it was found to belong to. */
  call?: TrackedCall;
  judgement: Judgement;
}

export interface Question extends Attempt {
  verdict: Verdict;
  event: string;
  signal: AbortSignal;
}

/** Something that the guard tells the user. */
export interface Line {
  /** What happened to the action, such as "blocked". */
  verb?: string;
  action?: Action;
  text: string;
  /** The event to link to. */
  event?: string;
}

export interface User {
  /** Without this, `ask` is `deny`. */
  ask?(question: Question): Promise<Answer>;
  tell(session: Session, line: Line): void;
}
