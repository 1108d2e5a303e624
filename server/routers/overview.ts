import * as z from 'zod/mini';
import { overview } from '../../db/queries/overview';
import { reviewerProcedure, router } from '../trpc';

export const overviewRouter = router({
  /** `since` is a time in the search language, such as `7d`. Without it, everything counts. */
  get: reviewerProcedure
    .input(z.prefault(z.object({ since: z.optional(z.string()) }), {}))
    .query(({ ctx, input }) => overview(ctx.db, input.since)),
});
