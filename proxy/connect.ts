// Wires the running proxy together, between this process's stdio and the agent's.
import { Chat } from './acp/chat';
import { Conversation, UNIQUE_ID_LENGTH } from './acp/conversation';
import { Gates } from './acp/gates';
import { Reports } from './acp/reports';
import type { Session } from './acp/session';
import type { Coverage, SessionInfo } from './audit/schema';
import { openTrail } from './audit/trail';
import { readFile } from './disk';
import type { Extension, Running } from './extension';
import { Guard } from './guard/guard';
import { newId, stableId, whoAndWhere } from './identity';
import type { Policy } from './policy/schema';
import type { AgentProcess } from './relay/agent-process';
import { Relay } from './relay/relay';

/** An agent that logs to its stdout would otherwise fill the record. */
const MAX_FAULTS = 200;

interface Setup {
  folder: string;
  policy(): Policy;
  info: SessionInfo;
  context: 'user' | 'root';
  agent: AgentProcess;
  extensions: Extension[];
}

export function connect({ folder, policy, info, context, agent, extensions }: Setup): Running {
  const trail = openTrail({ folder, policy });
  const place = whoAndWhere();
  const coverage = (): Coverage =>
    Object.assign(
      { protocol: true, hook: 'none', advisor: Boolean(policy().advisor.provider), sandbox: 'off' },
      ...extensions.map((extension) => extension.coverage),
    );
  const conversation: Conversation = new Conversation({
    info: { source: 'live', ...place, ...info },
    launchFolder: process.cwd(),
    emit: (entry) => trail.note(entry),
    conceal: trail.conceal,
    newId,
    sessionId: (acpId, cwd) => (acpId.length < UNIQUE_ID_LENGTH ? newId() : stableId(place, info.agent, cwd, acpId)),
    describe: (session) => ({ roots: guard.rootsOf(session), preset: policy().preset, coverage: coverage() }),
  });

  let faults = 0;
  const streams = {
    client: { input: process.stdin, output: process.stdout },
    agent: { input: agent.stdout, output: agent.stdin },
  };
  const relay = new Relay(streams, (from, fault) => {
    if (++faults > MAX_FAULTS) return;
    const last = faults === MAX_FAULTS ? ' Further faults of this kind are not recorded.' : '';
    conversation.notice(
      conversation.current,
      'withheld',
      `From the ${from === 'client' ? 'IDE' : 'agent'}: ${fault}${last}`,
    );
  });

  const chat = new Chat(relay.client, conversation);
  const warn = (session: Session, text: string): void => chat.tell(session, { text });
  const guard = new Guard({ folder, policy, trail, context, user: chat, warn });
  const gates = new Gates(guard, conversation, readFile);
  const reports = new Reports({
    judge: (session, action) => guard.judge(session, action),
    readFile,
    emit: (entry) => trail.note(entry),
  });
  reports.onUngated((session, _call, { action, verdict, outcome, event }) => {
    if (outcome === 'observed') chat.tell(session, { verb: 'could not prevent', action, text: verdict.reason, event });
  });
  for (const listener of [reports, guard, chat]) conversation.listen(listener);
  conversation.listen({
    // The policy may have changed since the session began.
    turnStarted: (session) => {
      const { preset, advisor } = policy();
      const known = session.info.coverage;
      const changed = known && known.advisor !== Boolean(advisor.provider);
      conversation.update(session, { preset, coverage: changed ? { ...known, advisor: !known.advisor } : known });
    },
  });

  const running = { relay, conversation, guard, gates, reports, chat, trail, policy, readFile };
  relay.use({ fromAgent: (message) => void conversation.observe('agent', message) });
  for (const extension of extensions) extension.attach(running);
  relay.use({ fromClient: (message) => void conversation.observe('client', message) });
  relay.use(gates);
  return running;
}
