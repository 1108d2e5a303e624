import type { SessionInfo } from '../audit/schema';
import { type Output, TrackedCall } from './tracked-call';

/** Calls that an agent never finishes are forgotten beyond this many. */
const MAX_OPEN_CALLS = 1000;

/** What is known of one conversation between the IDE and the agent. */
export class Session {
  /** The event of the prompt that is being answered. */
  turn: string | undefined;
  /** The user has cancelled since the last prompt. */
  cancelled = false;
  /** The agent is retelling history after a load. */
  replaying = false;
  /** The text that the agent is streaming. */
  stream: { type: 'message' | 'thought'; messageId: unknown; event: string } | undefined;
  /** The event of this turn's plan. */
  plan: string | undefined;
  readonly calls = new Map<string, TrackedCall>();
  readonly terminals = new Map<string, Output>();

  constructor(
    /** Its id in records. `info.acpId` is the agent's id for it. */
    readonly id: string,
    /** The working folder, then any additional ones. */
    readonly folders: [string, ...string[]],
    readonly info: SessionInfo,
    private readonly newId: () => string,
  ) {}

  get cwd(): string {
    return this.folders[0];
  }

  /** The unfinished call with this id. Agents reuse ids, so after a call's end its id starts a new one. */
  call(toolCallId: string): TrackedCall {
    const known = this.calls.get(toolCallId);
    return known && !known.done ? known : this.newCall(toolCallId);
  }

  newCall(toolCallId: string): TrackedCall {
    const call = new TrackedCall(toolCallId, this.newId());
    this.calls.delete(toolCallId);
    this.calls.set(toolCallId, call);
    if (this.calls.size > MAX_OPEN_CALLS) this.calls.delete(this.calls.keys().next().value as string);
    return call;
  }
}
