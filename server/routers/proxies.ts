import { adminProcedure, reviewerProcedure, router } from '../trpc';

export const proxiesRouter = router({
  list: reviewerProcedure.query(({ ctx }) => ctx.fleet.list()),
  exports: adminProcedure.query(({ ctx }) => ctx.exports),
});
