import * as z from 'zod/mini';
import { lastUses, policyHistory, ruleHits } from '../../db/queries/policy';
import type { Caller } from '../context';
import { APPEND } from '../policy/jsonc';
import type { PolicyState } from '../policy/service';
import { Trial, tryPolicy } from '../policy/trial';
import { adminProcedure, reviewerProcedure, router } from '../trpc';

const HISTORY_PAGE = 50;

const version = z.int().check(z.nonnegative());
const fileText = z.string().check(z.maxLength(2 ** 20));
const Edit = z.object({
  path: z.array(z.union([z.string(), z.int().check(z.gte(APPEND))])).check(z.minLength(1), z.maxLength(8)),
  value: z.optional(z.unknown()),
});

export const isAdmin = ({ role }: Caller): boolean => role === 'owner' || role === 'admin';

const viewOf = (state: PolicyState, caller: Caller): PolicyState & { mayEdit: boolean } => ({
  ...state,
  mayEdit: isAdmin(caller) && !state.team,
});

export const policyRouter = router({
  get: reviewerProcedure.query(({ ctx }) => viewOf(ctx.policy.current, ctx.caller)),

  try: reviewerProcedure
    .input(Trial)
    .query(({ ctx, input }) => tryPolicy(input, ctx.policy.current.policy, ctx.caller.role === 'owner')),

  /** How often each rule has decided, and when each exception last let something pass. */
  usage: reviewerProcedure.query(({ ctx: { db, policy } }) => {
    const ids = policy.current.policy.exceptions.flatMap(({ id }) => id ?? []);
    return { hits: ruleHits(db), exceptions: [...lastUses(db, ids)].map(([id, usedAt]) => ({ id, usedAt })) };
  }),

  history: reviewerProcedure.input(z.object({ cursor: z.optional(version) })).query(({ ctx, input }) => {
    const versions = policyHistory(ctx.db, HISTORY_PAGE, input.cursor);
    return { versions, next: versions[HISTORY_PAGE - 1]?.version };
  }),

  revertChanges: reviewerProcedure
    .input(z.object({ to: version }))
    .query(({ ctx, input }) => ctx.policy.revertChanges(input.to)),

  edit: adminProcedure
    .input(z.object({ base: version, edits: z.array(Edit).check(z.minLength(1), z.maxLength(100)) }))
    .mutation(({ ctx, input }) => viewOf(ctx.policy.edit({ ...input, by: ctx.caller.name }), ctx.caller)),

  replace: adminProcedure
    .input(z.object({ text: fileText, was: fileText }))
    .mutation(({ ctx, input }) => viewOf(ctx.policy.replace({ ...input, by: ctx.caller.name }), ctx.caller)),

  revert: adminProcedure
    .input(z.object({ to: version, base: version }))
    .mutation(({ ctx, input }) => viewOf(ctx.policy.revert({ ...input, by: ctx.caller.name }), ctx.caller)),
});
