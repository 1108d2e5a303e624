import * as z from 'zod/mini';

const host = z.string().check(
  z.regex(/^(\[[\da-f:.]+\]|(\*\.)?[\w-]+(\.[\w-]+)*)(:\d{1,5})?$/i, {
    error: 'expected a host such as example.com, *.example.com or 127.0.0.1:8080, without a scheme or a path',
  }),
);
const paths = z._default(
  z.array(z.string().check(z.regex(/^(\/|~\/)/, { error: 'expected an absolute path, or one that starts with ~/' }))),
  [],
);

export const SandboxSettings = z.strictObject({
  /** Unset means `off`, or `os` under the `strict` preset. */
  runtime: z.optional(z.enum(['off', 'os', 'wrapper'])),
  /** For the runtime `wrapper`: a command line in which the word `{command}` stands for the agent's. */
  wrapper: z.optional(
    z.array(z.string()).check(z.refine((words) => words.includes('{command}'), 'one of its words must be {command}')),
  ),
  allowedDomains: z._default(z.array(host), []),
  allowedSets: z._default(z.array(z.enum(['packages', 'git', 'adb'])), []),
  /** By environment variable, the hosts that get its real value. The agent gets a placeholder. */
  credentials: z._default(z.record(z.string(), z.array(host).check(z.minLength(1))), {}),
  writable: paths,
  /** Credentials in the home folder that stay visible. */
  readable: paths,
  allowUnixSockets: z._default(z.boolean(), false),
});
export type SandboxSettings = z.infer<typeof SandboxSettings>;

export function runtimeOf(policy: { preset: string; sandbox: SandboxSettings }): 'off' | 'os' | 'wrapper' {
  return policy.sandbox.runtime ?? (policy.preset === 'strict' ? 'os' : 'off');
}
