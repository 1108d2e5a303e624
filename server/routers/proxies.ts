import { router } from '../trpc';

export const proxiesRouter = router({});
