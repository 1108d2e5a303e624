import type { Message, Reply } from '../acp/message';

/** `undefined` passes the message on untouched. A reply goes back to its sender, and the other side sees nothing. */
export type Handling = undefined | { forward: Message } | { reply: Reply };

export interface Passage {
  /** For a response, the request that it answers, as that was passed on. */
  readonly request: Message | undefined;
  /** Aborts when the sender withdraws a request that an interceptor is holding. */
  readonly signal: AbortSignal;
}

/** A promise holds this one message back while others flow. Never change `message` in place. */
export type Intercept = (message: Message, passage: Passage) => Handling | Promise<Handling>;

export interface Interceptor {
  fromClient?: Intercept;
  fromAgent?: Intercept;
}
