// The life of a proxy: start the agent as early as possible, relay until it ends, leave nothing behind.
import { setTimeout as sleep } from 'node:timers/promises';
import { agentName, recognise } from './agents/recognise';
import { withNodeOnPath, withoutOwnSecrets } from './environment';
import type { Extension, Running } from './extension';
import { dataFolder, privateFolder } from './home';
import { judgeAllowLists } from './policy/allow-lists';
import { watchPolicy } from './policy/file';
import { startAgent } from './relay/agent-process';
import { handOver, type Launch, statusOf } from './relay/child';
import { runtimeOf } from './sandbox/settings';

/** How long output may stay open after the agent's whole tree has gone. */
const LAST_WORDS_MS = 1000;

interface RunOptions {
  argv: string[];
  /** The agent's kind, where its command does not show it. */
  agent?: string;
  root?: boolean;
}

/** Gives the agent's exit status. */
export async function run({ argv, agent: declared, root }: RunOptions): Promise<number> {
  const launch: Launch = { argv, env: withNodeOnPath(withoutOwnSecrets(process.env), argv[0] ?? '') };
  // Terminal login: the IDE runs the same command for the user to talk to.
  if (process.stdin.isTTY && process.stdout.isTTY) return handOver(launch);

  let running: Running | undefined;
  const folder = privateFolder(dataFolder());
  const live = watchPolicy(folder, (fault) => {
    const text = `${fault} The last good policy stays in force.`;
    console.error(`acp-guard: ${text}`);
    running?.conversation.notice(running.conversation.current, 'bad-policy', text);
    running?.chat.tell(running.conversation.current, { text });
  });
  const policy = () => live.current;
  const info = { agent: agentName(argv, declared), command: argv };
  const extensions: Extension[] = [];

  const use = { kind: 'setting', setting: 'agent', value: info.agent } as const;
  if (judgeAllowLists(use, policy())) await (await import('./agents/admit')).admit(use, info, folder, policy);

  try {
    const known = recognise(argv, declared);
    const hook = known && (await (await import('./agents/install')).installHook(known, launch));
    if (hook) extensions.push(hook);
    if (runtimeOf(policy()) !== 'off' || policy().preset === 'strict') {
      const { enclose } = await import('./sandbox/enclose');
      extensions.push(
        await enclose({
          launch: hook?.launch ?? launch,
          policy: policy(),
          dataFolder: folder,
          agent: known,
          hookPort: hook?.port,
        }),
      );
    }
    const agent = await startAgent(extensions.at(-1)?.launch ?? launch);
    const [{ connect }, { restrict }] = await Promise.all([import('./connect'), import('./agents/restrictions')]);
    // First, so that the hook never sees what the allow-lists refuse.
    extensions.unshift({ launch, attach: restrict });
    running = connect({ folder, policy, info, context: root ? 'root' : 'user', agent, extensions });
    const ended = running.relay.start();
    void ended.client.then(agent.dismiss);
    process.stdout.on('error', agent.dismiss);

    const exit = await agent.exited;
    while (!(await Promise.race([ended.agent.then(() => true), sleep(LAST_WORDS_MS, false)]))) {
      if (!process.stdout.writableNeedDrain) break;
    }
    running.conversation.end(exit);
    await running.trail.close();
    await new Promise((resolve) => process.stdout.write('', resolve));
    return statusOf(exit);
  } finally {
    for (const extension of extensions.toReversed()) await extension.close?.();
  }
}
