import { initTRPC, TRPCError } from '@trpc/server';
import * as z from 'zod/mini';
import en from 'zod/v4/locales/en.js';
import type { Role } from '../db/schema/access';
import { UserError } from '../proxy/errors';
import { authorise, type Context } from './context';

z.config(en());

const t = initTRPC
  .context<Context>()
  .meta<{ role: Role }>()
  .create({
    isDev: false,
    // Subscriptions go over the WebSocket, where a stalled reader is bounded.
    sse: { enabled: false },
    errorFormatter: ({ shape, error: { cause } }) =>
      cause instanceof z.core.$ZodError ? { ...shape, message: z.prettifyError(cause) } : shape,
  });

function procedureFor(role: Role) {
  return t.procedure.meta({ role }).use(async ({ ctx, type, next }) => {
    if (type === 'mutation') await ctx.db.free;
    const result = await next({ ctx: { caller: authorise(ctx.caller, role) } });
    if (!result.ok && result.error.cause instanceof UserError) {
      throw new TRPCError({ code: 'BAD_REQUEST', cause: result.error.cause });
    }
    return result;
  });
}

export const router = t.router;
/** Reads, triages and labels. */
export const reviewerProcedure = procedureFor('reviewer');
/** Changes the policy, tokens and what is kept. */
export const adminProcedure = procedureFor('admin');

export function found<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new TRPCError({ code: 'NOT_FOUND', message: `There is no such ${what}.` });
  return value;
}
