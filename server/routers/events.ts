import { tracked } from '@trpc/server';
import * as z from 'zod/mini';
import { facets, histogram } from '../../db/queries/counts';
import { contextOf, listEvents, valuesOf, whichMatch } from '../../db/queries/events';
import { changedSince, findEvent, lastRevision, loadRows, positionOf, recordsOf } from '../../db/queries/load';
import { findSession } from '../../db/queries/sessions';
import { KEY_NAMES } from '../../db/search/keys';
import { parseQuery } from '../../db/search/parse';
import { planQuery } from '../../db/search/plan';
import { changedTopics } from '../live';
import { found, reviewerProcedure, router } from '../trpc';
import { id, limit, order, position, query } from './inputs';

/** A tail that is further behind than this many records starts afresh. */
const MAX_BEHIND = 1000;

export const eventsRouter = router({
  list: reviewerProcedure
    .input(z.prefault(z.object({ query, cursor: z.nullish(position), order: z._default(order, 'desc'), limit }), {}))
    .query(({ ctx: { db }, input }) => ({ revision: lastRevision(db), ...listEvents(db, input) })),

  get: reviewerProcedure.input(z.object({ id })).query(({ ctx: { db, liveJournals }, input }) => {
    const event = found(findEvent(db, input.id), 'event');
    return {
      event,
      session: found(findSession(db, event.session, liveJournals), 'session'),
      ...contextOf(db, event.position),
    };
  }),

  records: reviewerProcedure
    .input(z.object({ id }))
    .query(({ ctx: { db }, input }) => recordsOf(db, found(positionOf(db, input.id), 'event'))),

  histogram: reviewerProcedure
    .input(z.prefault(z.object({ query, utcOffsetMinutes: z.optional(z.int().check(z.gte(-900), z.lte(900))) }), {}))
    .query(({ ctx: { db }, input }) => histogram(db, planQuery(db, input.query), input.utcOffsetMinutes)),

  facets: reviewerProcedure
    .input(z.prefault(z.object({ query }), {}))
    .query(({ ctx: { db }, input }) => facets(db, planQuery(db, input.query))),

  values: reviewerProcedure
    .input(z.object({ key: z.enum(KEY_NAMES), typed: z._default(id, '') }))
    .query(({ ctx: { db }, input }) => valuesOf(db, input.key, input.typed)),

  /**
   * The matching events that were made or changed since `lastEventId`, which is a list's `revision`, and the positions
   * of changed ones that do not match. After a `gap`, rows were left out, and the list must be read again.
   */
  tail: reviewerProcedure
    .input(z.prefault(z.object({ query, lastEventId: z.nullish(z.coerce.number().check(z.nonnegative())) }), {}))
    .subscription(({ ctx: { db }, input, signal }) => {
      parseQuery(input.query);
      let seen = input.lastEventId ?? lastRevision(db);
      return (async function* () {
        for await (const _ of changedTopics(db, signal)) {
          const latest = lastRevision(db);
          if (latest === seen) continue;
          const gap = latest < seen || latest - seen > MAX_BEHIND;
          const { positions } = changedSince(db, gap ? latest - MAX_BEHIND : seen, MAX_BEHIND);
          const matching = new Set(whichMatch(db, input.query, positions));
          seen = latest;
          yield tracked(String(seen), {
            items: loadRows(db, [...matching]),
            gone: positions.filter((each) => !matching.has(each)),
            gap,
          });
        }
      })();
    }),
});
