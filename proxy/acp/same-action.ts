// Recognising one action as it comes through several gates.
import { resolve } from 'node:path';
import type { Action, FileChange } from '../policy/action';
import { actionOfCall } from './requests';
import type { Session } from './session';
import type { TrackedCall } from './tracked-call';

/** What the action works on, whatever content it writes. */
function subjectsOf(action: Action, cwd: string): string[] {
  switch (action.kind) {
    case 'command':
      return [`${resolve(cwd, action.cwd ?? '.')}\0${action.command.trim()}`];
    case 'read':
      return [resolve(cwd, action.path)];
    case 'write':
      return action.changes.map((change) => resolve(cwd, change.path));
    case 'tool':
      return [JSON.stringify([action.server, action.name, action.input])];
    default:
      return [JSON.stringify(action)];
  }
}

/** Whether `later` does nothing beyond `earlier`. With `anyContent`, a write may put other text in the same files. */
export function covers(earlier: Action, later: Action, cwd: string, anyContent: boolean = false): boolean {
  if (earlier.kind !== later.kind) return false;
  if (earlier.kind !== 'write' || later.kind !== 'write') {
    return subjectsOf(earlier, cwd)[0] === subjectsOf(later, cwd)[0];
  }
  const place = ({ op, path, to }: FileChange): string => `${op}\0${resolve(cwd, path)}\0${to && resolve(cwd, to)}`;
  const known = new Map(earlier.changes.map((change) => [place(change), change]));
  return later.changes.every((change) => {
    const match = known.get(place(change));
    return match && (anyContent || sameText(match.after, change.after));
  });
}

/** Gates differ in whether they know the content, and tools in how they end lines. */
function sameText(one: string | undefined, other: string | undefined): boolean {
  const plain = (text: string): string => text.replaceAll('\r\n', '\n').trimEnd();
  return one === undefined || other === undefined || one === other || plain(one) === plain(other);
}

const RECENT_CALLS = 32;

/** The unfinished tool call that an `fs/*` or `terminal/*` request, which names none, is a part of. */
export function callBehind(action: Action, session: Session): TrackedCall | undefined {
  const [subject] = subjectsOf(action, session.cwd);
  const open = [...session.calls.values()].filter((call) => !call.done && !call.stale).slice(-RECENT_CALLS);
  return open.findLast((call) => {
    // A gate may have seen only the read with which an edit begins.
    const judged = call.judged?.entry.action;
    const own = judged && judged.kind !== 'read' ? judged : (actionOfCall(call, session, () => undefined) ?? judged);
    const fits = own?.kind === action.kind || (own?.kind === 'write' && action.kind === 'read');
    return own && fits && subjectsOf(own, session.cwd).includes(subject as string);
  });
}
