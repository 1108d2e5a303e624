import type { SessionInfo } from '../audit/schema';
import { keepWithin } from '../bounded';
import { Terminals } from './terminals';
import { TrackedCall } from './tracked-call';

/** Calls that an agent never finishes are forgotten beyond this many. */
const MAX_OPEN_CALLS = 1000;
const MAX_UNREPORTED = 16;

/** What is known of one conversation between the IDE and the agent. */
export class Session {
  /** The events of the prompts that are not yet answered, oldest first. An IDE may send one before the last has ended. */
  readonly turns: string[] = [];
  /** The user has cancelled since the last prompt. */
  cancelled = false;
  /** The agent is retelling history after a load. */
  replaying = false;
  ended = false;
  /** The text that the agent is streaming. */
  stream: { type: 'message' | 'thought'; messageId: unknown; event: string } | undefined;
  /** The event of this turn's plan. */
  plan: string | undefined;
  readonly calls = new Map<string, TrackedCall>();
  /** Stand-ins for the calls behind the latest `fs/*` and `terminal/create` requests, until the agent reports those. */
  readonly unreported: TrackedCall[] = [];
  readonly terminals = new Terminals();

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

  /** The event of the latest prompt, while it is being answered. */
  get turn(): string | undefined {
    return this.turns.at(-1);
  }

  /** The unfinished call with this id. Agents reuse ids, so after a call's end its id starts a new one. */
  call(toolCallId: string): TrackedCall {
    const known = this.calls.get(toolCallId);
    return known && !known.done && !known.stale ? known : this.newCall(toolCallId);
  }

  newCall(toolCallId: string): TrackedCall {
    const call = new TrackedCall(toolCallId, this.newId());
    this.calls.delete(toolCallId);
    this.calls.set(toolCallId, call);
    keepWithin(MAX_OPEN_CALLS, this.calls);
    return call;
  }

  newUnreportedCall(): TrackedCall {
    const call = new TrackedCall(undefined, this.newId());
    if (this.unreported.push(call) > MAX_UNREPORTED) this.unreported.shift();
    return call;
  }

  /** A new turn's actions are no part of the calls that earlier turns left open. Those may still be reported as ended. */
  retireCalls(): void {
    this.unreported.length = 0;
    for (const [id, call] of this.calls) {
      if (call.reported) call.stale = true;
      else this.calls.delete(id);
    }
  }
}
