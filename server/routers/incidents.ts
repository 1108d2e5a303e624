import { router } from '../trpc';

export const incidentsRouter = router({});
