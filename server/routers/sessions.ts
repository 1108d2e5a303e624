import * as z from 'zod/mini';
import {
  findInSession,
  findSession,
  listSessions,
  marks,
  SESSION_FILTERS,
  SESSION_SORTS,
  sessionNumber,
  timeline,
} from '../../db/queries/sessions';
import { found, reviewerProcedure, router } from '../trpc';
import { id, limit, order, position, query } from './inputs';

const sessionProcedure = reviewerProcedure
  .input(z.object({ id }))
  .use(({ ctx, input, next }) => next({ ctx: { session: found(sessionNumber(ctx.db, input.id), 'session') } }));

const SessionPage = z.object({
  text: z._default(z.string().check(z.maxLength(200)), ''),
  only: z.optional(z.enum(SESSION_FILTERS)),
  sort: z._default(z.enum(SESSION_SORTS), 'lastAt'),
  order: z._default(order, 'desc'),
  cursor: z.nullish(position),
  limit,
});

const TimelinePage = z.object({
  cursor: z.nullish(z.object({ position, order })),
  around: z.optional(id),
  from: z._default(z.enum(['start', 'end']), 'start'),
  limit,
});

export const sessionsRouter = router({
  list: reviewerProcedure
    .input(z.prefault(SessionPage, {}))
    .query(({ ctx, input }) => listSessions(ctx.db, input, ctx.liveJournals)),
  get: reviewerProcedure
    .input(z.object({ id }))
    .query(({ ctx, input }) => found(findSession(ctx.db, input.id, ctx.liveJournals), 'session')),
  timeline: sessionProcedure.input(TimelinePage).query(({ ctx, input }) => timeline(ctx.db, ctx.session, input)),
  marks: sessionProcedure.query(({ ctx }) => marks(ctx.db, ctx.session)),
  find: sessionProcedure
    .input(z.object({ query }))
    .query(({ ctx, input }) => findInSession(ctx.db, ctx.session, input.query)),
});
