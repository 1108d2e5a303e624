import { router } from '../trpc';

export const policyRouter = router({});
