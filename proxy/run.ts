// The life of a proxy: start the agent as early as possible, relay until it ends, leave nothing behind.
import { setImmediate } from 'node:timers/promises';
import { agentName, recognise } from './agents/recognise';
import type { SessionInfo } from './audit/schema';
import { withNodeOnPath, withoutOwnSecrets } from './environment';
import type { Extension, Running } from './extension';
import { dataFolder, privateFolder } from './home';
import { judgeAllowLists } from './policy/allow-lists';
import { watchPolicy } from './policy/file';
import type { Policy } from './policy/schema';
import { type AgentProcess, startAgent } from './relay/agent-process';
import { handOver, type Launch, statusOf } from './relay/child';
import { runtimeOf } from './sandbox/settings';

/** Later than the launch and the uplink, since changing a flag voids Node's own bytecode cache. */
const SETTLED_MS = 400;

interface RunOptions {
  argv: string[];
  /** The agent's kind, where its command does not show it. */
  agent?: string;
  root?: boolean;
}

/** Gives the agent's exit status. */
export async function run({ argv, agent: declared, root }: RunOptions): Promise<number> {
  let launch: Launch = { argv, env: withNodeOnPath(withoutOwnSecrets(process.env), argv[0] ?? '') };
  // Terminal login: the IDE runs the same command for the user to talk to.
  if (process.stdin.isTTY && process.stdout.isTTY) return handOver(launch);

  let running: Running | undefined;
  const folder = privateFolder(dataFolder());
  const live = watchPolicy(folder, (fault) => reportBadPolicy(fault, running));
  const policy = (): Policy => live.current;
  const known = recognise(argv, declared);
  const info = { agent: agentName(argv, declared), command: argv };
  await admit(info, folder, policy());

  const hook = known && (await (await import('./agents/install')).installHook(known, launch));
  const extensions: Extension[] = hook ? [hook] : [];
  try {
    launch = hook?.launch ?? launch;
    if (runtimeOf(policy()) !== 'off' || policy().preset === 'strict') {
      const { enclose } = await import('./sandbox/enclose');
      const sandbox = await enclose({
        launch,
        policy: policy(),
        dataFolder: folder,
        agent: known,
        hookPort: hook?.port,
      });
      extensions.push(sandbox);
      launch = sandbox.launch;
    }
    const agent = await startAgent(launch);
    // The rest of the proxy loads while the agent starts.
    const { connect } = await import('./connect');
    running = connect({ folder, policy, info, context: root ? 'root' : 'user', agent, extensions });
    setTimeout(keepHeapSmall, SETTLED_MS).unref();
    return await relayToEnd(running, agent);
  } finally {
    for (const extension of extensions.toReversed()) await extension.close?.();
  }
}

/** An agent that the policy does not list is never started, unless the preset or an exception lets it pass. */
async function admit(info: SessionInfo & { agent: string }, folder: string, policy: Policy): Promise<void> {
  const action = { kind: 'setting', setting: 'agent', value: info.agent } as const;
  if (!judgeAllowLists(action, policy)) return;
  const { guardAlone } = await import('./guard/alone');
  await guardAlone({ folder, policy, context: 'user', info: { source: 'live', ...info }, gate: 'setting', action });
}

async function relayToEnd({ relay, conversation, trail }: Running, agent: AgentProcess): Promise<number> {
  const ended = relay.start();
  void ended.client.then(() => {
    conversation.cancelAll();
    agent.dismiss(() => relay.client.waiting.size > 0);
  });
  void ended.agent.then(() => agent.dismiss());
  process.stdout.on('error', () => agent.dismiss());

  const exit = await agent.exited;
  // An IDE may read the agent's last words as slowly as it likes, unless it also says to stop.
  await Promise.race([ended.agent, agent.lastWords(), agent.stopped]);
  conversation.cancelAll();
  // What was called off is recorded before the sessions' ends.
  await setImmediate();
  conversation.end(exit);
  await trail.close();
  await Promise.race([new Promise((resolve) => process.stdout.write('', resolve)), agent.stopped]);
  return statusOf(exit);
}

function reportBadPolicy(fault: string, running: Running | undefined): void {
  const text = `${fault} The last good policy stays in force.`;
  console.error(`acp-guard: ${text}`);
  if (!running) return;
  const { conversation, chat } = running;
  conversation.notice(conversation.current, 'bad-policy', text);
  chat.tell(conversation.current, { text });
}

/** A relay keeps almost nothing. Left alone, V8 answers a long stream with 30 MB of spare heap and dead buffers. */
function keepHeapSmall(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=10');
}
