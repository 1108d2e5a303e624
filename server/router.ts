import { advisorRouter } from './routers/advisor';
import { demoRouter } from './routers/demo';
import { eventsRouter } from './routers/events';
import { incidentsRouter } from './routers/incidents';
import { overviewRouter } from './routers/overview';
import { policyRouter } from './routers/policy';
import { proxiesRouter } from './routers/proxies';
import { serverRouter } from './routers/server';
import { sessionsRouter } from './routers/sessions';
import { setupRouter } from './routers/setup';
import { tokensRouter } from './routers/tokens';
import { router } from './trpc';

export const appRouter = router({
  tokens: tokensRouter,
  sessions: sessionsRouter,
  server: serverRouter,
  overview: overviewRouter,
  events: eventsRouter,
  incidents: incidentsRouter,
  policy: policyRouter,
  demo: demoRouter,
  advisor: advisorRouter,
  setup: setupRouter,
  proxies: proxiesRouter,
});

export type AppRouter = typeof appRouter;
