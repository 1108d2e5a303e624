// Whether each agent in an IDE's file is guarded, starts, and has its hook in place.
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import manifest from '../../../package.json';
import { fieldsOf, type Message, textOf, textsOf } from '../../../proxy/acp/message';
import { redact } from '../../../proxy/audit/redact';
import { messageOf } from '../../../proxy/errors';
import { dataFolder } from '../../../proxy/home';
import { POLICY_FILE, TEAM_POLICY_FILE } from '../../../proxy/policy/file';
import type { AgentEntry, IdeConfig } from '../../../server/setup/config';
import { guardProgram, isInPlace, splitGuarded } from '../../../server/setup/launch';
import { agentBehind, managedAgent, NODE_FIX, nodeFault } from '../../../server/setup/offers';
import { fault, ok, type Result, warning } from './finding';
import { type Launched, launch } from './launch';

export const SETUP_FIX = 'Run acp-guard setup.';
const AUTH_REQUIRED = -32000;

const INITIALIZE = {
  protocolVersion: 1,
  clientCapabilities: { fs: { readTextFile: true, writeTextFile: true }, terminal: false },
  clientInfo: { name: 'acp-guard doctor', version: manifest.version },
};

export const dataFolderOf = ({ ACP_GUARD_HOME }: AgentEntry['env']): string =>
  dataFolder({ ...process.env, ACP_GUARD_HOME });

/** An empty project, and a data folder with the real one's policy. A trial there leaves no session or incident. */
export class Trial implements Disposable {
  private readonly folder = mkdtempSync(join(tmpdir(), 'acp-guard-doctor-'));
  readonly project = join(this.folder, 'project');
  readonly data = join(this.folder, 'data');

  constructor(realData: string) {
    for (const folder of [this.project, this.data]) mkdirSync(folder);
    for (const name of [POLICY_FILE, TEAM_POLICY_FILE]) {
      if (existsSync(join(realData, name))) copyFileSync(join(realData, name), join(this.data, name));
    }
  }

  [Symbol.dispose](): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

const errorIn = ({ error }: Message): string => redact(textOf(fieldsOf(error).message) ?? 'no reason given');

async function checkHook(agent: Launched, entry: AgentEntry, sessionId: unknown): Promise<Result> {
  const known = agentBehind(entry.argv);
  if (!known) {
    return warning(
      'There is no hook for this agent: rules stop only what it asks the IDE for.',
      'The sandbox can hold the rest. If a script hides a known agent, name it with run --agent KIND.',
    );
  }
  const { hook, reason } = fieldsOf((await agent.request('_acp-guard/hook', { sessionId })).result);
  if (hook === 'active') return ok('The hook is in place.');
  const why = textOf(reason) ?? 'the guard did not install it';
  return fault(
    `The hook is not active: ${why}.`,
    `Update ${known.label}, and remove any setting that turns hooks off.`,
  );
}

async function tryOut(entry: AgentEntry, timeoutMs: number): Promise<Result[]> {
  using trial = new Trial(dataFolderOf(entry.env));
  // A sandbox refuses a session outside its roots.
  const env = { ...entry.env, ACP_GUARD_HOME: trial.data, ACP_ALLOWED_ROOTS: trial.project };
  await using agent = await launch(entry.argv, { cwd: trial.project, env, timeoutMs });
  const greeting = await agent.request('initialize', INITIALIZE);
  const { protocolVersion, agentInfo } = fieldsOf(greeting.result);
  if (typeof protocolVersion !== 'number') throw new Error(`The handshake failed: ${errorIn(greeting)}`);
  const { name, title, version } = fieldsOf(agentInfo);
  const who = textsOf([title ?? name, version]).join(' ') || 'The agent';
  const started = ok(`${who} starts through the guard with a bare PATH, and speaks ACP v${protocolVersion}.`);

  const session = await agent.request('session/new', { cwd: trial.project, mcpServers: [] });
  if (fieldsOf(session.error).code === AUTH_REQUIRED) {
    const fix = "Sign in from the IDE's chat, or put its key in the entry's env: an IDE may not see your shell's.";
    return [started, warning(`It is not signed in, so its hook was not checked: ${errorIn(session)}`, fix)];
  }
  if (session.error) throw new Error(`It opens no session: ${errorIn(session)}`);
  return [started, await checkHook(agent, entry, fieldsOf(session.result).sessionId)];
}

export async function checkEntry(entry: AgentEntry, timeoutMs: number): Promise<Result[]> {
  const guard = splitGuarded(entry.argv)?.guard;
  if (!guard) return [fault('It is not guarded.', SETUP_FIX)];
  if (!isInPlace(guard)) return [fault(`The IDE cannot find the guard at ${guard.join(' ')}.`, SETUP_FIX)];
  const tooOld = nodeFault(entry.argv);
  const results = tooOld ? [warning(tooOld, NODE_FIX)] : [];
  if (guard.at(-1) !== guardProgram().at(-1)) {
    results.push(warning(`It starts another installation of acp-guard: ${guard.at(-1)}.`, SETUP_FIX));
  }
  if (dataFolderOf(entry.env) !== dataFolder()) {
    const text = `It uses the data folder ${dataFolderOf(entry.env)}, and this command uses ${dataFolder()}.`;
    results.push(warning(text, "Give ACP_GUARD_HOME one value, in your shell and in the entry's env."));
  }
  const fix = "Run acp-guard setup, which mends paths. If that does not help, run the entry's command by hand.";
  return results.concat(await tryOut(entry, timeoutMs).catch((error) => fault(messageOf(error), fix)));
}

/** An agent that the IDE starts by itself. */
export function checkManaged(id: string, { entries }: IdeConfig): Result {
  const known = managedAgent(id);
  const twin = known && entries.find(({ argv }) => splitGuarded(argv) && agentBehind(argv) === known);
  const text = 'The IDE starts it by itself, unguarded.';
  if (twin) return warning(text, `Use ${twin.name}, and remove this one in the IDE.`);
  const add = known ? SETUP_FIX : 'Add its command as a custom agent and run acp-guard setup.';
  return fault(text, `${add} Then remove this one in the IDE.`);
}
