import * as z from 'zod/mini';
import { holdings } from '../../db/queries/sessions';
import { retentionDays } from '../../db/queries/settings';
import manifest from '../../package.json';
import { changedTopics } from '../live';
import { changeRetention, RetentionDays } from '../retention';
import { adminProcedure, reviewerProcedure, router } from '../trpc';

export const serverRouter = router({
  status: reviewerProcedure.query(({ ctx: { db, caller, address, demo = false } }) => ({
    name: caller.name,
    role: caller.role,
    version: manifest.version,
    address,
    demo,
    retentionDays: retentionDays(db),
    ...holdings(db),
  })),

  /** The topics that changed, so that a page knows when to ask again. The first list is empty. */
  changes: reviewerProcedure.subscription(({ ctx, signal }) => changedTopics(ctx.db, signal)),

  setRetention: adminProcedure
    .input(z.object({ days: z.nullable(RetentionDays) }))
    .mutation(({ ctx, input }) => changeRetention(ctx.db, input.days, ctx.caller.name)),
});
