import type { Chat } from './acp/chat';
import type { Conversation } from './acp/conversation';
import type { Gates } from './acp/gates';
import type { Reports } from './acp/reports';
import type { ReadFile } from './acp/requests';
import type { Coverage } from './audit/schema';
import type { Trail } from './audit/trail';
import type { Guard } from './guard/guard';
import type { Policy } from './policy/schema';
import type { Launch } from './relay/child';
import type { Relay } from './relay/relay';

/** The parts of a running proxy. */
export interface Running {
  relay: Relay;
  conversation: Conversation;
  guard: Guard;
  gates: Gates;
  reports: Reports;
  chat: Chat;
  trail: Trail;
  policy(): Policy;
  readFile: ReadFile;
}

/** A layer that changes how the agent is started and then joins the running proxy: a hook, or the sandbox. */
export interface Extension {
  launch: Launch;
  /** What sessions start with. */
  coverage?: Partial<Coverage>;
  /**
   * Called once the agent has started, before any message is relayed. Interceptors added here see the IDE's
   * messages before the conversation does, and the agent's after it but before the gates.
   */
  attach(running: Running): void;
  close?(): void | Promise<void>;
}
