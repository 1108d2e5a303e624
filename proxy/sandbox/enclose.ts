// Puts a launch into the sandbox that the policy names. Nothing here is loaded while that is `off`.
import { failure, fieldsOf, textsOf } from '../acp/message';
import { type KnownAgent, OPENING_METHODS } from '../agents/agent';
import { UserError } from '../errors';
import type { Extension, Running } from '../extension';
import { isWithin } from '../policy/paths';
import { rootsOf } from '../policy/roots';
import type { Policy } from '../policy/schema';
import { localWorld } from '../policy/world';
import type { Launch } from '../relay/child';
import { inOsSandbox } from './os';
import { runtimeOf } from './settings';
import { inWrapper } from './wrapper';

export interface Enclosure {
  launch: Launch;
  policy: Policy;
  dataFolder: string;
  agent?: KnownAgent;
  hookPort?: number;
}

export async function enclose({ launch: outer, ...rest }: Enclosure): Promise<Extension> {
  const runtime = runtimeOf(rest.policy);
  if (runtime === 'off') {
    throw new UserError(
      'The preset "strict" needs the sandbox. Remove sandbox.runtime, or set it to "os" or "wrapper".',
    );
  }
  const roots = rootsOf([process.cwd()], localWorld());
  if (roots.includes('/')) {
    throw new UserError(
      "The sandbox would leave all of / writable. Set ACP_ALLOWED_ROOTS in the agent's entry to your projects.",
    );
  }
  const launch = { argv: outer.argv, env: { ...rest.agent?.sandbox?.env, ...outer.env } };
  const sandbox = await (runtime === 'os' ? inOsSandbox : inWrapper)({ launch, ...rest }, roots);
  return {
    ...sandbox,
    coverage: { sandbox: runtime },
    attach(running: Running): void {
      refuseSessionsOutside(roots, running);
      sandbox.attach(running);
    },
  };
}

function refuseSessionsOutside(roots: string[], { relay, conversation }: Running): void {
  // Without the variable, so that the folders are resolved and not replaced.
  const world = { ...localWorld(), env: {} };
  relay.use({
    fromClient: ({ method, params }) => {
      if (!OPENING_METHODS.has(method)) return undefined;
      const { cwd, additionalDirectories } = fieldsOf(params);
      const outside = textsOf([cwd, ...textsOf(additionalDirectories)]).find((folder) => {
        const [real = folder] = rootsOf([folder], world);
        return !roots.some((root) => isWithin(real, root));
      });
      if (outside === undefined) return undefined;
      const text =
        `acp-guard's sandbox was fixed at launch on ${roots.join(', ')}, and ${outside} lies outside it. ` +
        "Add that folder to ACP_ALLOWED_ROOTS in the agent's entry, or start the agent from it.";
      conversation.notice(conversation.current, 'outside-sandbox', text);
      return { reply: failure('refused', text) };
    },
  });
}
