// What the guard knows about an agent. To add one, write a file that exports a KnownAgent, and
// list it in recognise.ts and labels.ts.
import type { Fields, Message } from '../acp/message';
import type { Running } from '../extension';
import type { Action } from '../policy/action';
import type { Launch } from '../relay/child';

export const OPENING_METHODS: ReadonlySet<unknown> = new Set([
  'session/new',
  'session/load',
  'session/resume',
  'session/fork',
]);

/** An ACP tool call with its updates merged. The agent wrote it, so any field may hold anything. */
export interface ToolCall {
  toolCallId?: unknown;
  title?: unknown;
  name?: unknown;
  kind?: unknown;
  status?: unknown;
  rawInput?: unknown;
  content?: unknown;
  locations?: unknown;
  _meta?: unknown;
}

export interface ToolContext {
  /** A known agent's kind. With any other value, the call's shape decides how it is read. */
  agent?: string;
  cwd: string;
  home?: string;
  /** Takes an absolute path. Gives null for a missing file, and undefined where the content cannot be known. */
  readFile(path: string): string | null | undefined;
}

/** A tool as the model calls it. Only an MCP tool has a server. */
export interface ToolUse {
  name: string;
  server?: string;
  input: Readonly<Fields>;
}

/** Gives no action for input that the agent itself will reject, or has not finished streaming. */
export type Tool = (input: Readonly<Fields>, context: ToolContext) => Action | undefined;

/** Where the agent finds the guard, for one launch. */
export interface HookSite {
  /** `http://127.0.0.1:PORT`. The token gets a verdict and nothing else, since the model's shell may see it. */
  origin: string;
  token: string;
  /** Puts a file where the agent can read it, and gives its path. */
  writeFile(name: string, content: string): string;
}

/** What an agent's hook may use once the agent runs. */
export interface HookLink extends HookSite {
  /** As the user gave it. */
  launch: Launch;
  askAgent(method: string, params: Fields): Promise<Message | undefined>;
  /** Whether the agent has called the hook server at all. */
  wasReached(): boolean;
}

export interface Hook {
  /** The launch with the hook in it. None of the user's files may change. */
  install(launch: Launch, site: HookSite): Launch;
  /** The parameters of a request that opens a session, with the hook in them. */
  amendSession?(params: Readonly<Fields>, link: HookLink): Fields;
  /** Why the hook will not run in a session that has just opened, where that can be told beforehand. */
  faultIn?(cwd: string, link: HookLink): string | undefined | Promise<string | undefined>;
  /** For an agent that calls no server, and is guarded through its own permission requests. */
  loadGate?(): Promise<(running: Running, link: HookLink) => void>;
}

export interface KnownAgent {
  kind: string;
  label: string;
  /** Its id in the ACP registry, from which IDEs install agents. */
  registryId: string;
  /** The npm package that speaks ACP, and then names that it had before. */
  package: string;
  formerPackages: string[];
  /** The commands that those packages install, the current one first. */
  programs: string[];
  acpArgs: string[];
  /** The major version of Node that it needs. A native program needs none. */
  minNode?: number;
  /** Where it reaches its models and signs in. */
  modelHosts: string[];
  /** What it writes to, from the home folder. */
  stateFolders: string[];
  /** What it needs inside a sandbox: more environment, the ports at which it calls itself, the mode in which commands run. */
  sandbox?: { env?: Record<string, string>; ownPorts?: number[]; mode?: string };
  /** The tools that have an effect worth judging, by the name that the model uses. */
  tools: Record<string, Tool>;
  /** The tool behind a call that it reports over ACP, where the call tells. */
  useOf(call: ToolCall): ToolUse | undefined;
  hook: Hook;
}
