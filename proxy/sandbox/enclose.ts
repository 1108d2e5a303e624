// Puts a launch into the sandbox that the policy names. Nothing here is loaded while that is `off`.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { failure, fieldsOf, textsOf } from '../acp/message';
import { type KnownAgent, OPENING_METHODS } from '../agents/agent';
import { writeLaunchFile } from '../agents/launch-folder';
import { UserError } from '../errors';
import type { Extension, Running } from '../extension';
import { isWithin } from '../policy/paths';
import { rootsOf } from '../policy/roots';
import type { Policy } from '../policy/schema';
import { localWorld } from '../policy/world';
import type { Launch } from '../relay/child';
import { fileRules } from './files';
import { SandboxGate } from './gate';
import { listedHosts, loopbackPorts, matches, mcpHosts, modelHosts } from './hosts';
import { runtimeOf } from './settings';
import { wrapped } from './wrapper';

/** Time for a listener to come up inside the sandbox, before the agent is told to use it. */
const BRIDGE_MS = 100;

export interface Enclosure {
  launch: Launch;
  policy: Policy;
  dataFolder: string;
  agent?: KnownAgent;
  hookPort?: number;
}

export async function enclose(enclosure: Enclosure): Promise<Extension> {
  const { launch, policy, agent } = enclosure;
  const runtime = runtimeOf(policy);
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
  const inner = { argv: launch.argv, env: { ...agent?.sandbox?.env, ...launch.env } };
  const made =
    runtime === 'os' ? await inOsSandbox({ ...enclosure, launch: inner }, roots) : wrapped(inner, enclosure, roots);
  return {
    ...made,
    coverage: { sandbox: runtime },
    attach(running: Running): void {
      refuseSessionsOutside(roots, running);
      made.attach(running);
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

async function inOsSandbox(
  { launch, policy, dataFolder, agent, hookPort }: Enclosure,
  roots: string[],
): Promise<Extension> {
  const world = localWorld();
  const settings = policy.sandbox;
  const portsFile = writeLaunchFile('ports', '');
  // A temp folder with the home folder or a project in it holds real work.
  const isScratch = (folder: string): boolean => ![world.home, ...roots].some((path) => isWithin(path, folder));
  const shared = [...new Set([tmpdir(), '/tmp'].map((folder) => realpathSync(folder)))].filter(isScratch);
  const own = shared.length === 0 ? mkdtempSync(join(tmpdir(), 'acp-guard-temp-')) : undefined;
  const temp = own ? [own] : shared;
  const programFolder = dirname(realpathSync(process.argv[1] ?? ''));

  const hook = hookPort === undefined ? [] : [`127.0.0.1:${hookPort}`];
  const openHosts = new Set(modelHosts(agent, launch.env));
  const stateFiles = (agent?.stateFolders ?? [])
    .filter((path) => path.endsWith('.json'))
    .map((path) => join(world.home, path));
  let attached: (gate: SandboxGate) => void;
  const gate = new Promise<SandboxGate>((resolve) => {
    attached = resolve;
  });

  const { raiseBoundary, lowerBoundary } = await import('./boundary');
  const close = async (): Promise<void> => {
    await lowerBoundary();
    if (own) rmSync(own, { recursive: true, force: true });
  };
  const boundary = await raiseBoundary({
    files: fileRules({ roots, dataFolder, programFolder, temp, agent, settings, world }),
    settings,
    temp: temp[0] as string,
    portsFile,
    ports: loopbackPorts([...hook, ...openHosts, ...listedHosts(settings)]),
    mayConnect: async (address) => hook.some((each) => matches(each, address)) || (await gate).mayConnect(address),
    onRefusedWrite: async (operation, path) => (await gate).noteRefusedWrite(operation, path),
  }).catch(async (error: unknown) => {
    await close();
    throw error;
  });

  return {
    launch: { ...(await boundary.wrap(launch, agent?.sandbox?.ownPorts)), deaf: true },
    close,
    attach(running: Running): void {
      const sandboxGate = new SandboxGate(running, openHosts, stateFiles);
      attached(sandboxGate);
      for (const name of Object.keys(settings.credentials)) running.trail.conceal(process.env[name] ?? '');
      running.conversation.listen({ turnEnded: () => sandboxGate.flush() });
      running.relay.use({
        fromClient: ({ method, params }) => {
          const opens = OPENING_METHODS.has(method);
          if (!opens && method !== 'session/prompt') return undefined;
          if (opens) for (const host of mcpHosts(fieldsOf(params).mcpServers)) openHosts.add(host);
          const isNew = boundary.openPorts(loopbackPorts([...openHosts, ...listedHosts(running.policy().sandbox)]));
          return opens && isNew ? sleep(BRIDGE_MS, undefined) : undefined;
        },
      });
    },
  };
}
