import * as z from 'zod/mini';
import { createToken, listTokens, revokeToken } from '../../db/queries/tokens';
import { ROLES } from '../../db/schema/access';
import { adminProcedure, router } from '../trpc';

export const tokensRouter = router({
  list: adminProcedure.query(({ ctx }) => listTokens(ctx.db)),
  create: adminProcedure
    .input(z.object({ name: z.string(), role: z.enum(ROLES) }))
    .mutation(({ ctx, input }) => createToken(ctx.db, input, ctx.caller.name)),
  revoke: adminProcedure
    .input(z.object({ id: z.int() }))
    .mutation(({ ctx, input }) => revokeToken(ctx.db, input.id, ctx.caller.name)),
});
