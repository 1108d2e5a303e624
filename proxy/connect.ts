// Wires the running proxy together, between this process's stdio and the agent's.
import { Chat } from './acp/chat';
import { Conversation, UNIQUE_ID_LENGTH } from './acp/conversation';
import { Gates } from './acp/gates';
import type { Side } from './acp/message';
import { Reports } from './acp/reports';
import type { Session } from './acp/session';
import { excerptOf } from './acp/withheld';
import { findingOf } from './acp/wording';
import { restrict } from './agents/restrictions';
import type { Coverage, SessionInfo } from './audit/schema';
import { openTrail } from './audit/trail';
import { readFile } from './disk';
import type { Extension, Running } from './extension';
import { Guard } from './guard/guard';
import { newId, stableId, whoAndWhere } from './identity';
import type { Policy } from './policy/schema';
import type { AgentProcess } from './relay/agent-process';
import { Relay } from './relay/relay';
import { runtimeOf } from './sandbox/settings';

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

  const streams = {
    client: { input: process.stdin, output: process.stdout },
    agent: { input: agent.stdout, output: agent.stdin },
  };
  const relay = new Relay(streams, faultRecorder(conversation));
  const chat = new Chat(relay.client, conversation);
  const guard = new Guard({ folder, policy, trail, context, user: chat });
  const gates = new Gates(guard, conversation, readFile);
  const reports = new Reports({
    judge: (session, action) => guard.judge(session, action),
    readFile,
    emit: (entry) => trail.note(entry),
  });
  reports.onUngated((session, _call, { action, verdict, outcome, event }) => {
    if (outcome === 'observed')
      chat.tell(session, { verb: 'could not prevent', action, text: findingOf(verdict), event });
  });
  for (const listener of [reports, guard, gates, chat]) conversation.listen(listener);

  const running = { relay, conversation, guard, gates, reports, chat, trail, policy, readFile };
  conversation.listen({ turnStarted: (session) => followPolicy(session, running) });
  relay.use({ fromAgent: (message) => void conversation.observe('agent', message) });
  // First, so that a hook never sees what the allow-lists refuse.
  restrict(running);
  for (const extension of extensions) extension.attach(running);
  relay.use({ fromClient: (message) => void conversation.observe('client', message) });
  relay.use(gates);
  return running;
}

function faultRecorder(conversation: Conversation): (from: Side, fault: string, line?: string) => void {
  let faults = 0;
  return (from, fault, line) => {
    if (++faults > MAX_FAULTS) return;
    const last = faults === MAX_FAULTS ? ' Further faults of this kind are not recorded.' : '';
    const excerpt = line === undefined ? '' : `\n${excerptOf(line)}`;
    const text = `From the ${from === 'client' ? 'IDE' : 'agent'}: ${fault}${last}${excerpt}`;
    conversation.notice(conversation.current, 'withheld', text);
  };
}

/** The policy may have changed since the session began. */
function followPolicy(session: Session, { conversation, chat, policy }: Running): void {
  const { coverage } = session.info;
  const advisor = Boolean(policy().advisor.provider);
  conversation.update(session, { preset: policy().preset });
  if (coverage && coverage.advisor !== advisor) conversation.update(session, { coverage: { ...coverage, advisor } });
  if (coverage?.sandbox === 'off' && runtimeOf(policy()) !== 'off') {
    chat.tell(session, { text: 'The policy now calls for the sandbox, and this agent runs without one. Restart it.' });
  }
}
