// Puts a known agent's hook into its launch, and joins the hook to the running proxy.
import { type Fields, fieldsOf, textOf } from '../acp/message';
import type { Session } from '../acp/session';
import type { Coverage } from '../audit/schema';
import { messageOf } from '../errors';
import type { Extension, Running } from '../extension';
import type { Launch } from '../relay/child';
import { useNamed } from './actions';
import { type HookLink, type HookSite, type KnownAgent, OPENING_METHODS } from './agent';
import { type HookAnswer, HookServer } from './hook-server';
import { writeLaunchFile } from './launch-folder';
import { actionOfUse } from './tool-call';

/** Takes a `sessionId`, and gives `{ hook: 'active' }`, or `{ hook: 'inactive', reason }`. */
const STATUS_METHOD = '_acp-guard/hook';
/** Every hook sees these, so one that ran unseen shows that the hook is off. A search may be the model's own. */
const ALWAYS_HOOKED = ['command', 'write', 'read'];

/** `port` is where the agent must be able to reach the guard, on 127.0.0.1. */
export async function installHook(agent: KnownAgent, launch: Launch): Promise<Extension & { port: number }> {
  const server = new HookServer();
  const [port, attachOwn] = await Promise.all([server.listen(), agent.hook.loadGate?.()]);
  const site: HookSite = { origin: `http://127.0.0.1:${port}`, token: server.token, writeFile: writeLaunchFile };
  return {
    port,
    launch: agent.hook.install(launch, site),
    coverage: { hook: 'active' },
    attach(running: Running): void {
      const link: HookLink = {
        ...site,
        launch,
        askAgent: (method, params) => running.relay.agent.request(method, params),
        wasReached: () => server.reached,
      };
      const gate = new HookGate(agent, link, running);
      server.handler = (input, signal) => gate.judge(input, signal);
      attachOwn?.(running, link);
    },
    close: () => server[Symbol.dispose](),
  };
}

class HookGate {
  /** Sessions in which the hook has been called. */
  private readonly proven = new WeakSet<Session>();
  private readonly faults = new WeakMap<Session, Promise<string | undefined>>();

  constructor(
    private readonly agent: KnownAgent,
    private readonly link: HookLink,
    private readonly running: Running,
  ) {
    const { relay, conversation, reports } = running;
    relay.use({
      fromClient: (message) => {
        const params = fieldsOf(message.params);
        if (message.method === STATUS_METHOD) return this.status(conversation.sessionOf(params.sessionId));
        const amended = OPENING_METHODS.has(message.method) && agent.hook.amendSession?.(params, link);
        return amended ? { forward: { ...message, params: amended } } : undefined;
      },
      fromAgent: ({ result }, { request }) => {
        if (result === undefined || !OPENING_METHODS.has(request?.method)) return undefined;
        const session = conversation.sessionOf(fieldsOf(result).sessionId ?? fieldsOf(request?.params).sessionId);
        this.faults.set(session, this.probe(session));
      },
    });
    reports.onUngated((session, _call, { gate, action }) => {
      if (gate !== 'report' || !ALWAYS_HOOKED.includes(action.kind) || this.proven.has(session)) return;
      this.reportInactive(session, 'a tool ran without it, as happens with an old version or managed settings');
    });
  }

  async judge(input: Readonly<Fields>, signal: AbortSignal): Promise<HookAnswer> {
    const { conversation, guard, readFile } = this.running;
    const name = textOf(input.tool_name);
    if (name === undefined) throw new Error('it names no tool');
    const session = conversation.sessionOf(input.session_id);
    this.proven.add(session);
    this.cover(session, 'active');

    const [server, args, id] = [textOf(input.mcp_server), fieldsOf(input.tool_input), textOf(input.tool_use_id)];
    const use = server === undefined ? useNamed(name, args) : { server, name, input: args };
    // Claude's shell keeps the folder that an earlier command changed to. The IDE's tools start at the project.
    const cwd = (use.server === undefined && textOf(input.cwd)) || session.cwd;
    const found = actionOfUse(this.agent, use, { cwd, home: session.info.home, readFile });
    if (!found) return undefined;
    const action = found.kind === 'command' && cwd !== session.cwd ? { cwd, ...found } : found;

    const call = id === undefined ? undefined : session.call(id);
    const ruling = await guard.decide({ session, gate: 'hook', action, call, signal });
    if (!ruling.allowed) return { decision: 'deny', reason: ruling.reason };
    return ruling.approved ? { decision: 'allow', reason: 'The user approved it.' } : undefined;
  }

  private async probe(session: Session): Promise<string | undefined> {
    let fault: string | undefined;
    try {
      fault = await this.agent.hook.faultIn?.(session.cwd, this.link);
    } catch (error) {
      fault = `it could not be checked (${messageOf(error)})`;
    }
    if (fault !== undefined && !this.proven.has(session)) this.reportInactive(session, fault);
    return fault;
  }

  private async status(session: Session): Promise<{ reply: { result: Fields } }> {
    const reason = await this.faults.get(session);
    return { reply: { result: { hook: session.info.coverage?.hook, reason } } };
  }

  private reportInactive(session: Session, fault: string): void {
    if (!this.cover(session, 'inactive')) return;
    const text = `The guard's hook in ${this.agent.label} is not active: ${fault}. What the agent does without asking is recorded, but cannot be stopped.`;
    this.running.conversation.notice(session, 'hook-inactive', text);
    this.running.chat.tell(session, { text });
  }

  /** Says whether that is news. */
  private cover(session: Session, hook: Coverage['hook']): boolean {
    const { coverage } = session.info;
    if (!coverage || coverage.hook === hook) return false;
    this.running.conversation.update(session, { coverage: { ...coverage, hook } });
    return true;
  }
}
