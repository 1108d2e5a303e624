// One tool call may pass several gates, or be reported only after it has passed one. It is one event all the same.
import type { Attempt, Ruling } from '../guard/attempt';
import { actionOfCall } from './requests';
import { callBehind, covers } from './same-action';
import type { Session } from './session';
import type { TrackedCall } from './tracked-call';

interface Place {
  /** The call in whose event the attempt is recorded. */
  call?: TrackedCall;
  /** An earlier gate's ruling still holds, and there is nothing new to record. */
  settled?: Ruling;
}

/** Where an attempt belongs. `passes` says whether the rules, or an approval, let it pass now. */
export function placeOf({ session, gate, action, call: named }: Attempt, passes: boolean): Place {
  const namesNoCall = gate === 'fs' || gate === 'terminal';
  const call = named ?? (namesNoCall ? callBehind(action, session) : undefined);
  const apart = (): Place => ({ call: session.newUnreportedCall() });
  if (!call) return namesNoCall ? apart() : {};
  if (!call.judged) return { call };

  const { entry, ruling, gates } = call.judged;
  // An edit reads its file first.
  if (action.kind === 'read' && entry.action.kind === 'write') {
    return passes ? { settled: { ...ruling, allowed: true, cancelled: false } } : apart();
  }
  // A gate that has been passed already is seeing a second action.
  if (gates.has(gate)) return entry.action.kind === 'read' ? { call } : apart();

  const stands = ruling.allowed === passes || (!ruling.allowed && entry.layer === 'advisor');
  if (!stands || !covers(entry.action, action, session.cwd)) return { call };
  gates.add(gate);
  return { settled: ruling };
}

/** Gives a call without a ruling the one on the `fs/*` or `terminal/create` that did its work before it was reported. */
export function adoptEarlierRuling(session: Session, call: TrackedCall): void {
  if (call.judged) return;
  const earlier = session.terminals.takeOver(call) ?? (call.done ? takeUnreported(session, call) : undefined);
  if (!earlier) return;
  call.judged = earlier.judged;
  call.confidential ||= earlier.confidential;
  if (!call.reported) call.event = earlier.event;
}

function takeUnreported(session: Session, call: TrackedCall): TrackedCall | undefined {
  const { unreported } = session;
  const action = unreported.length > 0 ? actionOfCall(call, session, () => undefined) : undefined;
  if (!action) return undefined;
  // A call that succeeds after a refusal has found another way. Of a write, the disk will tell.
  const mayBeRefused = call.state.status !== 'completed' || action.kind === 'write';
  const index = unreported.findLastIndex(
    ({ judged }) =>
      judged && (judged.ruling.allowed || mayBeRefused) && covers(judged.entry.action, action, session.cwd, true),
  );
  const [found] = index === -1 ? [] : unreported.splice(index, 1);
  if (found) session.terminals.pass(found, call);
  return found;
}
