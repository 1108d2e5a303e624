import { advisorRouter } from './routers/advisor';
import { demoRouter } from './routers/demo';
import { incidentsRouter } from './routers/incidents';
import { policyRouter } from './routers/policy';
import { proxiesRouter } from './routers/proxies';
import { setupRouter } from './routers/setup';
import { router } from './trpc';

export const appRouter = router({
  incidents: incidentsRouter,
  policy: policyRouter,
  demo: demoRouter,
  advisor: advisorRouter,
  setup: setupRouter,
  proxies: proxiesRouter,
});

export type AppRouter = typeof appRouter;
