import { router } from '../trpc';

export const advisorRouter = router({});
