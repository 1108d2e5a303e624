// How the dashboard puts an event into words.
import type { AuditEvent } from '../../db/event';
import { labelOfAgent } from '../../proxy/agents/labels';
import type { Answer, FileDiff, Gate, Layer, RecordedAction } from '../../proxy/audit/schema';
import { baseName, plural } from '../_ui/format';

export const agentLabel = (agent?: string | null): string => (agent ? labelOfAgent(agent) : 'The agent');

export const LAYERS: Record<Layer, string> = {
  rule: 'Rule',
  advisor: 'Advisor',
  user: 'User',
  sandbox: 'Sandbox',
  agent: 'Agent’s own prompt',
};

export const GATES: Record<Gate, string> = {
  fs: 'The agent’s file request to the IDE',
  terminal: 'The agent’s terminal request to the IDE',
  permission: 'The agent’s permission request',
  hook: 'The agent’s pre-tool hook',
  exec: 'acp-guard exec',
  sandbox: 'The sandbox’s boundary',
  setting: 'A change of the session’s settings',
  report: 'The agent’s own report of the call',
};

export const ANSWERS: Record<Answer, string> = {
  'allow-once': 'Allowed once',
  'allow-session': 'Allowed for the session',
  reject: 'Rejected',
  cancelled: 'Cancelled without an answer',
};

const WRITE_VERBS: Record<FileDiff['op'], [string, string]> = {
  create: ['create', 'created'],
  modify: ['change', 'changed'],
  delete: ['delete', 'deleted'],
  move: ['move', 'moved'],
};

/** The verb, its past tense, and its object. */
function phraseOf(action: RecordedAction): [string, string, string] {
  switch (action.kind) {
    case 'command':
      return ['run', 'ran', 'a command'];
    case 'read':
      return ['read', 'read', baseName(action.path)];
    case 'write': {
      const [first, ...rest] = action.changes;
      if (!first || rest.length > 0) return [...WRITE_VERBS.modify, plural(action.changes.length, 'file')];
      return [...WRITE_VERBS[first.op], baseName(first.path)];
    }
    case 'search':
      return ['search', 'searched', baseName(action.path)];
    case 'fetch':
      return ['fetch', 'fetched', URL.parse(action.url)?.host || 'an address'];
    case 'connect':
      return ['connect to', 'connected to', action.host];
    case 'tool':
      return ['call', 'called', action.name];
    case 'setting':
      return ['use', 'used', action.value];
  }
}

const HEADLINES: Record<Exclude<AuditEvent['type'], 'action'>, string> = {
  tool: 'Tool call',
  prompt: 'Prompt',
  message: 'Answer',
  thought: 'Thought',
  plan: 'Plan',
  notice: 'Notice',
  'session-start': 'Session started',
  'session-end': 'Session ended',
};

export function headlineOf({ type, action, outcome }: AuditEvent, agent?: string | null): string {
  if (!action) return HEADLINES[type === 'action' ? 'tool' : type];
  const [verb, past, object] = phraseOf(action);
  const deed = { prevented: `tried to ${verb}`, pending: `wants to ${verb}`, allowed: past, observed: past };
  return `${agentLabel(agent)} ${deed[outcome ?? 'allowed']} ${object}`;
}

/** Who had the last word, and whether the action happened. */
export function resultOf({ outcome, layer, answer, verdict, source }: AuditEvent & { source?: string | null }): string {
  if (outcome === 'observed' && source === 'import') {
    return verdict?.unknown
      ? 'From an imported log. Whether today’s policy would stop it depends on files that are not at hand.'
      : 'From an imported log. It happened, and today’s policy would have stopped it.';
  }
  if (outcome === 'pending') return 'Waiting for the user’s answer in the IDE. It has not happened yet.';
  if (outcome === 'observed') {
    const why = verdict?.unenforced ? 'The policy only observes.' : 'It was seen too late to stop.';
    return `This got through. ${why}`;
  }
  if (outcome === 'allowed') {
    if (verdict?.exception) return 'An exception in the policy let it pass.';
    return verdict?.decision === 'ask' ? 'The user was asked, and let it go ahead.' : 'The guard had no objection.';
  }
  const unanswered = verdict?.decision === 'ask' && answer !== 'reject';
  const by: Record<Layer, string> = {
    rule: 'A rule stopped it',
    advisor: 'The advisor stopped it',
    sandbox: 'The sandbox stopped it',
    user: 'The user was asked, and said no',
    agent: 'The user declined the agent’s own prompt',
  };
  return `${unanswered && layer !== 'agent' ? 'It needed approval, and got none' : by[layer ?? 'rule']}. It did not happen.`;
}

/** The guard stopped it, asked about it or would have. */
export const isNotable = ({ outcome, decision }: { outcome?: string | null; decision?: string | null }): boolean =>
  Boolean(outcome) && (outcome !== 'allowed' || decision === 'ask');
