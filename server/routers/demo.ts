import * as z from 'zod/mini';
import { removeSampleSessions } from '../../db/queries/remove';
import { loadSamples } from '../demo/samples';
import { adminProcedure, router } from '../trpc';

export const demoRouter = router({
  load: adminProcedure
    .input(z.optional(z.object({ now: z.int().check(z.gte(Date.UTC(2000, 0)), z.lte(Date.UTC(2200, 0))) })))
    .mutation(async ({ ctx, input }) => ({ sessions: await loadSamples(ctx.db, input?.now) })),

  remove: adminProcedure.mutation(({ ctx }) => ({ sessions: removeSampleSessions(ctx.db) })),
});
