import { router } from '../trpc';

export const setupRouter = router({});
