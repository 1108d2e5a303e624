// Organisation policy: which agents, models, servers and domains may be used. A missing list allows everything.
import * as z from 'zod/mini';
import { Decision } from './action';

const patterns = z.optional(z.array(z.string()));

export const AllowLists = z.strictObject({
  agents: patterns,
  models: patterns,
  providers: patterns,
  signIn: patterns,
  modes: patterns,
  mcpServers: patterns,
  fetchDomains: patterns,
});

/** Decisions by `server/tool`, where `*` stands for any run of characters. */
export const McpTools = z.record(z.string(), Decision);
