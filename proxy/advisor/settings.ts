import * as z from 'zod/mini';
import { THRESHOLD_STEP } from './risk';

export const AdvisorSettings = z.strictObject({
  /** The advisor is off until a provider is named. */
  provider: z.optional(z.enum(['typesafe', 'openai', 'anthropic'])),
  baseUrl: z.optional(
    z
      .url({ protocol: /^https?$/ })
      .check(z.refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), 'A key or password does not belong in the address')),
  ),
  model: z.optional(z.string()),
  threshold: z._default(z.int().check(z.gte(0), z.lte(100), z.multipleOf(THRESHOLD_STEP)), 70),
  aboveThreshold: z._default(z.enum(['deny', 'ask']), 'deny'),
  onFailure: z._default(z.enum(['allow', 'deny']), 'allow'),
  timeoutMs: z._default(z.int().check(z.gte(100), z.lte(120_000)), 3000),
});
export type AdvisorSettings = z.infer<typeof AdvisorSettings>;
