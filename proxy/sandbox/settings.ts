import * as z from 'zod/mini';

export const SandboxSettings = z.strictObject({
  /** Unset means `off`, or `os` under the `strict` preset. */
  runtime: z.optional(z.enum(['off', 'os', 'wrapper'])),
  allowedDomains: z._default(z.array(z.string()), []),
});
export type SandboxSettings = z.infer<typeof SandboxSettings>;
