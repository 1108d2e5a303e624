// The runtime `os`: works out what this launch may touch, and raises the boundary around it.
import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fieldsOf } from '../acp/message';
import type { Session } from '../acp/session';
import { OPENING_METHODS } from '../agents/agent';
import { writeLaunchFile } from '../agents/launch-folder';
import type { Extension, Running } from '../extension';
import { makeOwnFolder } from '../own-folder';
import { isWithin } from '../policy/paths';
import { localWorld } from '../policy/world';
import type { Boundary } from './boundary';
import type { Enclosure } from './enclose';
import { fileRules } from './files';
import { SandboxGate } from './gate';
import { listedHosts, loopbackPorts, matches, mcpHosts, modelHosts } from './hosts';

/** Time for a listener to come up inside the sandbox, before the agent is told to use it. */
const BRIDGE_MS = 100;

export async function inOsSandbox(enclosure: Enclosure, roots: string[]): Promise<Extension> {
  const { launch, policy, dataFolder, agent, hookPort } = enclosure;
  const settings = policy.sandbox;
  const world = localWorld();
  const portsFile = writeLaunchFile('ports', '');
  const temp = tempFolders([world.home, ...roots]);
  const programFolder = dirname(realpathSync(process.argv[1] ?? ''));
  const hook = hookPort === undefined ? [] : [`127.0.0.1:${hookPort}`];
  const openHosts = new Set(modelHosts(agent, launch.env));
  const stateFiles = agent?.stateFolders.filter((path) => path.endsWith('.json')).map((path) => join(world.home, path));

  // The agent starts before the rest of the proxy has loaded, so its first connections wait for that.
  let attached: (gate: SandboxGate) => void;
  const gate = new Promise<SandboxGate>((resolve) => {
    attached = resolve;
  });

  const { raiseBoundary, lowerBoundary } = await import('./boundary');
  const boundary = await raiseBoundary({
    files: fileRules({ roots, dataFolder, programFolder, temp, agent, settings, world }),
    settings,
    temp: temp[0],
    portsFile,
    ports: loopbackPorts([...hook, ...openHosts, ...listedHosts(settings)]),
    mayConnect: async (address) => hook.some((each) => matches(each, address)) || (await gate).mayConnect(address),
    onRefusedWrite: async (operation, path) => (await gate).noteRefusedWrite(operation, path),
  });

  return {
    launch: { ...(await boundary.wrap(launch, agent?.sandbox?.ownPorts)), deaf: true },
    close: lowerBoundary,
    attach(running: Running): void {
      for (const name of Object.keys(settings.credentials)) running.trail.conceal(process.env[name] ?? '');
      const sandboxGate = new SandboxGate(running, openHosts, stateFiles ?? []);
      running.conversation.listen(sandboxGate);
      attached(sandboxGate);
      keepPortsOpen(boundary, openHosts, running);
      if (agent?.sandbox?.mode) explainOtherModes(agent.label, agent.sandbox.mode, running);
    },
  };
}

/** The system's temp folders. One that holds real work is not opened, and the launch may then need its own. */
function tempFolders(realWork: string[]): [string, ...string[]] {
  const [first = makeOwnFolder('acp-guard-temp-'), ...more] = [tmpdir(), '/tmp']
    .map((folder) => realpathSync(folder))
    .filter((folder) => !realWork.some((path) => isWithin(path, folder)));
  return [first, ...more];
}

/** The user's choice stands, since another mode may be stricter. Its commands would fail with an error that misleads. */
function explainOtherModes(agent: string, workingMode: string, { conversation, chat }: Running): void {
  const told = new WeakMap<Session, string>();
  conversation.listen({
    turnStarted(session) {
      const { mode = workingMode } = session.info;
      if (mode === workingMode || told.get(session) === mode) return;
      told.set(session, mode);
      const text =
        `In the mode \`${mode}\` ${agent} runs commands in a sandbox of its own, which cannot start inside the guard's. ` +
        `Choose \`${workingMode}\` to let them run: the guard's rules and sandbox still apply.`;
      chat.tell(session, { text });
    },
  });
}

/** Each session brings its MCP servers, and the policy may list more between turns. */
function keepPortsOpen(boundary: Boundary, openHosts: Set<string>, { relay, policy }: Running): void {
  relay.use({
    fromClient: ({ method, params }) => {
      const opens = OPENING_METHODS.has(method);
      if (!opens && method !== 'session/prompt') return undefined;
      if (opens) for (const host of mcpHosts(fieldsOf(params).mcpServers)) openHosts.add(host);
      const isNew = boundary.openPorts(loopbackPorts([...openHosts, ...listedHosts(policy().sandbox)]));
      return opens && isNew ? sleep(BRIDGE_MS, undefined) : undefined;
    },
  });
}
