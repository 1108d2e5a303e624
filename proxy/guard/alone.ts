// A guard for one action, where there is no IDE: nobody is asked, and a refusal ends the process.
import { Session } from '../acp/session';
import { eventLink } from '../audit/destination';
import type { Coverage, Gate, SessionInfo } from '../audit/schema';
import { openTrail } from '../audit/trail';
import { UserError } from '../errors';
import { newId, stableId, whoAndWhere } from '../identity';
import type { Action } from '../policy/action';
import type { Policy } from '../policy/schema';
import { printable } from '../printable';
import type { User } from './attempt';
import { Guard, type GuardOptions } from './guard';

const REFUSED = 126;

const terminal: User = {
  // What is said of the action itself comes with the exit.
  tell: (_session, { action, text }) => action || console.error(`acp-guard: ${printable(text)}`),
};

interface LoneAction extends Pick<GuardOptions, 'folder' | 'context'> {
  policy: Policy;
  info: SessionInfo;
  gate: Gate;
  action: Action;
}

/** Judges and records the action in the working folder. Throws a `UserError` unless it may go ahead. */
export async function guardAlone({ folder, policy, context, info: given, gate, action }: LoneAction): Promise<void> {
  const trail = openTrail({ folder, policy: () => policy });
  const guard = new Guard({ folder, policy: () => policy, trail, context, user: terminal });
  const project = process.cwd();
  const info = { ...whoAndWhere(), project, ...given };
  // One session a day for each folder, rather than one for each action.
  const session = new Session(stableId(info, new Date().toDateString()), [project], info, newId);
  const advisor = Boolean(policy.advisor.provider);
  const coverage: Coverage = { protocol: false, hook: 'none', advisor, sandbox: 'off' };
  const details = { ...info, roots: guard.rootsOf(session), coverage, preset: policy.preset };
  trail.note({ type: 'session-update', session: session.id, event: newId(), info: details });

  const { allowed, unrecorded, reason, event } = await guard.decide({ session, gate, action });
  await trail.close();
  if (!allowed) throw new UserError(printable(reason) + (unrecorded ? '' : `\n${eventLink(event)}`), REFUSED);
}
