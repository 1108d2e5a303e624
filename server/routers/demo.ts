import { router } from '../trpc';

export const demoRouter = router({});
