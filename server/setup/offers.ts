// Guarded entries for the agents that acp-guard knows.
import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import type { KnownAgent } from '../../proxy/agents/agent';
import { KNOWN_AGENTS, recognise } from '../../proxy/agents/recognise';
import type { IdeConfig } from './config';
import { absolute, guardEnvironment, guarded, locate, splitGuarded } from './launch';
import type { Ide } from './locations';

export const GUARDED_SUFFIX = ' (guarded)';

export interface Offer {
  name: string;
  /** The agent's command as one would type it in a shell, and with absolute paths. */
  typed: string[];
  agent: string[];
}

export const offerName = ({ label }: KnownAgent): string => `${label.split(' ')[0]}${GUARDED_SUFFIX}`;
export const throughNpx = (known: KnownAgent): string[] => ['npx', '-y', known.package, ...known.acpArgs];
const installedProgram = (known: KnownAgent): string | undefined => known.programs.find((program) => locate(program));

export function offerFor(known: KnownAgent): Offer {
  const program = installedProgram(known);
  const typed = program ? [program, ...known.acpArgs] : throughNpx(known);
  return {
    name: offerName(known),
    typed,
    agent: absolute(typed) ?? absolute(typed, dirname(process.execPath)) ?? typed,
  };
}

/** The known agent that a command starts, through the guard or not. */
export function agentBehind(argv: string[]): KnownAgent | undefined {
  const launch = splitGuarded(argv);
  const declared = /--agent[ =](\S+)/.exec(launch?.run.join(' ') ?? '')?.[1]?.toLowerCase();
  return declared ? KNOWN_AGENTS.find(({ kind }) => kind === declared) : recognise(launch?.agent ?? argv);
}

export function managedAgent(id: string): KnownAgent | undefined {
  return KNOWN_AGENTS.find(({ registryId, kind }) => id === registryId || id === kind);
}

/** For each known agent that is installed, or that the IDE manages, and has no entry yet. */
export function offersFor({ entries, managed }: IdeConfig): Offer[] {
  return KNOWN_AGENTS.filter(
    (known) =>
      !entries.some(({ name, argv }) => name === offerName(known) || agentBehind(argv) === known) &&
      (installedProgram(known) || managed.some((id) => managedAgent(id) === known)),
  ).map(offerFor);
}

export function entryOf(ide: Ide['kind'], [command, ...args]: string[], env: Record<string, string>): object {
  return { ...(ide === 'zed' && { type: 'custom' }), command, args, ...(Object.keys(env).length > 0 && { env }) };
}

export const entryFor = (ide: Ide['kind'], agent: string[]): object => entryOf(ide, guarded(agent), guardEnvironment());

/** What is wrong if the Node that a guarded command gives its agent is too old for it. */
export function nodeFault(argv: string[]): string | undefined {
  const agent = splitGuarded(argv)?.agent ?? argv;
  const known = recognise(agent);
  const [node = ''] = agent;
  if (!known?.minNode || !/(^|[\\/])node(js|\.exe)?$/i.test(node)) return undefined;
  const version = spawnSync(node, ['--version'], { encoding: 'utf8', timeout: 20_000 }).stdout?.trim() ?? '';
  if (!(Number.parseInt(version.slice(1), 10) < known.minNode)) return undefined;
  return `${known.label} needs Node ${known.minNode} or newer, and ${node} is ${version}.`;
}

export const NODE_FIX = 'Switch to a newer Node, install the agent with it, and run acp-guard setup again.';
