import * as z from 'zod/mini';
import { findEvent } from '../../db/queries/load';
import {
  addToLog,
  countIncidents,
  findIncident,
  INCIDENT_ORDERS,
  incidentOf,
  listIncidents,
  sessionAt,
  setIncidentState,
} from '../../db/queries/triage';
import { FATES, INCIDENT_STATES } from '../../db/schema/incidents';
import { redact } from '../../proxy/audit/redact';
import { UserError } from '../../proxy/errors';
import type { App, Caller } from '../context';
import { dossierOf, forOutsiders } from '../incidents/dossier';
import { type Case, editsFor, none, offerFor, proposalFor } from '../incidents/remedy';
import { adminProcedure, found, reviewerProcedure, router } from '../trpc';
import { isAdmin } from './policy';

const id = z.int();
const flag = z._default(z.boolean(), false);
const Told = z.object({ id, event: z.optional(z.string()) });

function caseOf({ db, policy }: App, eventId: string): Case {
  const event = found(findEvent(db, eventId), 'event');
  return { event, session: found(sessionAt(db, event.position), 'session'), policy: policy.current.policy };
}

/** Why this caller cannot change the policy for this event, if they cannot. */
function obstacleTo({ session }: Case, { caller, policy, demo }: App & { caller: Caller }): string | undefined {
  if (policy.current.team) return 'This machine follows its team’s policy. Allow it on the team’s server.';
  if (!isAdmin(caller)) return 'Only an admin can allow this. Send them the link.';
  return session.source === 'sample' && !demo
    ? 'Sample data never changes your policy. To try allowing it, run “acp-guard demo”.'
    : undefined;
}

export const incidentsRouter = router({
  list: reviewerProcedure
    .input(
      z.object({
        state: z.optional(z.enum(INCIDENT_STATES)),
        text: z.optional(z.string().check(z.maxLength(500))),
        fate: z.optional(z.enum(FATES)),
        order: z._default(z.enum(INCIDENT_ORDERS), 'latest'),
        limit: z._default(z.int().check(z.gte(1), z.lte(500)), 100),
        cursor: z._default(z.int().check(z.nonnegative()), 0),
      }),
    )
    .query(({ ctx: { db }, input: { cursor, limit, ...query } }) => {
      const incidents = listIncidents(db, { ...query, limit: limit + 1, offset: cursor });
      return {
        incidents: incidents.slice(0, limit),
        counts: countIncidents(db, query),
        next: incidents.length > limit ? cursor + limit : undefined,
      };
    }),

  get: reviewerProcedure.input(Told).query(({ ctx, input }) => dossierOf(ctx.db, input.id, input.event)),

  report: reviewerProcedure
    .input(Told)
    .query(({ ctx, input }) => forOutsiders(dossierOf(ctx.db, input.id, input.event))),

  setState: reviewerProcedure
    .input(z.object({ ids: z.array(id).check(z.maxLength(5000)), state: z.enum(INCIDENT_STATES) }))
    .mutation(({ ctx, input }) => ({ changed: setIncidentState(ctx.db, input.ids, input.state, ctx.caller.name) })),

  addNote: reviewerProcedure
    .input(z.object({ id, text: z.string().check(z.trim(), z.minLength(1), z.maxLength(20_000)) }))
    .mutation(({ ctx: { db, caller }, input }) => {
      const incident = found(findIncident(db, input.id), 'incident').id;
      addToLog(db, { incident, author: caller.name, kind: 'note', text: redact(input.text) });
    }),

  /** An event's incident, and what this caller can do to let its action pass. */
  ofEvent: reviewerProcedure.input(z.object({ event: z.string() })).query(({ ctx, input }) => {
    const it = caseOf(ctx, input.event);
    const offer = offerFor(it);
    const obstacle = (offer.kind === 'exception' || offer.kind === 'host') && obstacleTo(it, ctx);
    return { incident: incidentOf(ctx.db, it.event.position), offer: obstacle ? none(obstacle) : offer };
  }),

  proposal: reviewerProcedure.input(z.object({ event: z.string(), anyCommand: flag })).query(({ ctx, input }) => {
    const it = caseOf(ctx, input.event);
    return { ...proposalFor(it, input.anyCommand), obstacle: obstacleTo(it, ctx) };
  }),

  allow: adminProcedure
    .input(z.object({ event: z.string(), once: flag, anyCommand: flag, falseAlarm: flag }))
    .mutation(({ ctx, input: { event, once, anyCommand, falseAlarm } }) => {
      const { db, policy, caller } = ctx;
      const it = caseOf(ctx, event);
      const obstacle = obstacleTo(it, ctx);
      if (obstacle) throw new UserError(obstacle);
      const proposal = proposalFor(it, anyCommand);
      if (proposal.kind === 'none') throw new UserError(proposal.why);
      if (proposal.kind === 'host' && once) throw new UserError('A host cannot be allowed only once.');

      const incident = incidentOf(db, it.event.position)?.id;
      if (proposal.kind !== 'in-place') {
        const note = incident === undefined ? undefined : `Incident #${incident}`;
        policy.edit({ edits: editsFor(proposal, { ...(once && { once }), note }), by: caller.name });
        const text = proposal.kind === 'host' ? 'allowed the host' : once ? 'allowed it once' : 'added an exception';
        if (incident !== undefined) addToLog(db, { incident, author: caller.name, kind: 'allowed', text });
      }
      if (falseAlarm && incident !== undefined) setIncidentState(db, [incident], 'false-alarm', caller.name);
    }),
});
