import * as z from 'zod/mini';
import { DAY } from '../../db/event';
import {
  changingSides,
  distribution,
  health,
  labelled,
  labelledScores,
  outages,
  setLabel,
  unlabelled,
} from '../../db/queries/advisor';
import { storeNotice } from '../../db/queries/store';
import { LABELS } from '../../db/schema/advisor';
import { findKey, removeKey, storeKey } from '../../proxy/advisor/key';
import { opinionOf } from '../../proxy/advisor/opinion';
import { HARMLESS, rate } from '../../proxy/advisor/rate';
import { serviceOf } from '../../proxy/advisor/service';
import { AdvisorSettings } from '../../proxy/advisor/settings';
import { UserError } from '../../proxy/errors';
import { adminProcedure, found, reviewerProcedure, router } from '../trpc';

const PAGE_SIZE = 50;

const { threshold } = AdvisorSettings.shape;
const model = z.optional(z.string());
const Configured = z.required(AdvisorSettings, { provider: true });
const Key = z.string().check(z.trim(), z.regex(/^[\x21-\x7e]{1,4096}$/, 'A key is one word of printable ASCII.'));

export const advisorRouter = router({
  /** All that the slider needs, so that moving it waits for nothing. */
  scores: reviewerProcedure.input(z.object({ model })).query(({ ctx, input }) => ({
    ...distribution(ctx.db, input.model),
    labelled: labelledScores(ctx.db, input.model).map(({ risk, label }) => ({ risk, label })),
  })),

  commands: reviewerProcedure
    .input(
      z.object({
        list: z.enum(['changing', 'unlabelled', 'labelled']),
        threshold,
        model,
        cursor: z.optional(z.int().check(z.nonnegative())),
      }),
    )
    .query(({ ctx, input: { list, threshold, model, cursor: offset = 0 } }) => {
      // Labelling brings the next ones forward, so that list needs no pages.
      if (list === 'unlabelled')
        return { rows: unlabelled(ctx.db, threshold, { model, limit: PAGE_SIZE }), next: null };
      const page = { model, limit: PAGE_SIZE + 1, offset };
      const saved = ctx.policy.current.policy.advisor.threshold;
      const rows = list === 'changing' ? changingSides(ctx.db, saved, threshold, page) : labelled(ctx.db, page);
      return { rows: rows.slice(0, PAGE_SIZE), next: rows.length > PAGE_SIZE ? offset + PAGE_SIZE : null };
    }),

  label: reviewerProcedure
    .input(z.object({ subject: z.string(), label: z.nullable(z.enum(LABELS)) }))
    .mutation(({ ctx, input }) => {
      found(setLabel(ctx.db, input.subject, input.label, ctx.caller.name) || undefined, 'command');
    }),

  health: reviewerProcedure.query(({ ctx }) => health(ctx.db, Date.now() - 7 * DAY)),

  outages: reviewerProcedure.query(({ ctx }) => {
    const { provider, onFailure } = ctx.policy.current.policy.advisor;
    return { onFailure, outages: provider ? outages(ctx.db, Date.now() - DAY) : [] };
  }),

  /** Where this machine's key for that service comes from. Never the key. */
  keySource: reviewerProcedure
    .input(Configured)
    .query(({ ctx, input }) => findKey(ctx.folder, serviceOf(input))?.source ?? null),

  storeKey: adminProcedure.input(z.object({ settings: Configured, key: Key })).mutation(({ ctx, input }) => {
    const service = serviceOf(input.settings);
    storeKey(ctx.folder, service, input.key);
    const text = `Stored the advisor's key for ${new URL(service.url).host}.`;
    storeNotice(ctx.db, ctx.caller.name, { code: 'advisor-key', text });
  }),

  removeKey: adminProcedure.mutation(({ ctx }) => {
    removeKey(ctx.folder);
    storeNotice(ctx.db, ctx.caller.name, { code: 'advisor-key', text: "Removed the advisor's stored key." });
  }),

  /** Asks the model now, past the cache and any back-off. It runs and records nothing. */
  rate: adminProcedure
    .input(
      z.object({
        command: z._default(z.string().check(z.minLength(1)), HARMLESS.command),
        cwd: z._default(z.string(), HARMLESS.cwd),
        /** Settings and a key that are not saved yet. */
        settings: z.optional(Configured),
        key: z.optional(Key),
      }),
    )
    .mutation(async ({ ctx, input: { command, cwd, ...draft }, signal }) => {
      const { provider, ...settings } = draft.settings ?? ctx.policy.current.policy.advisor;
      if (!provider) throw new UserError('The advisor is off. Set up a provider first.');
      const service = serviceOf({ provider, ...settings });
      const key = draft.key ?? findKey(ctx.folder, service)?.value;
      const rating = await rate({ service, key, timeoutMs: settings.timeoutMs }, { command, cwd }, signal);
      return opinionOf(rating, provider, settings.threshold);
    }),
});
