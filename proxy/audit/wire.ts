// What a proxy and the server say on /ws/ingest. A binary frame is a batch: journal lines, as they are on the disk.
// The server answers each batch in order. Every other message is JSON in a text frame.
import * as z from 'zod/mini';

export const INGEST_PATH = '/ws/ingest';
export const MAX_FRAME_BYTES = 4 * 2 ** 20;

const name = z.string().check(z.maxLength(255));

export const ProxyMessage = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('status'),
    host: name,
    version: name,
    /** The journal that this proxy writes. */
    journal: z.optional(name),
    /** The version of the server's policy that it follows. */
    policyVersion: z.optional(z.int()),
    backlogBytes: z.int().check(z.nonnegative()),
  }),
  /** All of the journal has been sent, and its proxy died without ending its sessions. */
  z.object({ type: z.literal('abandoned'), journal: name }),
]);
export type ProxyMessage = z.infer<typeof ProxyMessage>;
export type ProxyStatus = Extract<ProxyMessage, { type: 'status' }>;

export const ServerMessage = z.discriminatedUnion('type', [
  /** Comes first, and again with each change. `person` is the name on the token. */
  z.object({ type: z.literal('policy'), version: z.int(), text: z.string(), person: z.string() }),
  /** The batch is committed, except for lines that never will be. Only the first few of those are listed. */
  z.object({ type: z.literal('ack'), refused: z.array(z.object({ line: z.int(), reason: z.string() })) }),
  /** The batch must be sent again later. */
  z.object({ type: z.literal('retry'), reason: z.string() }),
]);
export type ServerMessage = z.infer<typeof ServerMessage>;
export type PushedPolicy = Extract<ServerMessage, { type: 'policy' }>;

/** The message in a text frame, or undefined if it is none that this version knows. */
export function parseMessage<Schema extends z.ZodMiniType>(schema: Schema, text: string): z.infer<Schema> | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}
