// An agent that the policy does not list is never started, and the attempt is recorded.
import { Session } from '../acp/session';
import type { SessionInfo } from '../audit/schema';
import { openTrail } from '../audit/trail';
import { UserError } from '../errors';
import { Guard } from '../guard/guard';
import { newId, whoAndWhere } from '../identity';
import type { Action } from '../policy/action';
import type { Policy } from '../policy/schema';

const REFUSED = 126;

/** Returns only if the preset or an exception lets the agent pass after all. */
export async function admit(
  action: Action,
  launchInfo: SessionInfo,
  folder: string,
  policy: () => Policy,
): Promise<void> {
  const trail = openTrail({ folder, policy });
  const info: SessionInfo = { source: 'live', ...whoAndWhere(), ...launchInfo, project: process.cwd() };
  const session = new Session(newId(), [process.cwd()], info, newId);
  trail.note({ type: 'session-start', session: session.id, event: newId(), info });
  const guard = new Guard({ folder, policy, trail, context: 'user', warn: () => {} });
  const ruling = await guard.decide({ session, gate: 'setting', action });
  trail.note({ type: 'session-end', session: session.id, event: newId() });
  await trail.close();
  if (!ruling.allowed) throw new UserError(ruling.reason, REFUSED);
}
