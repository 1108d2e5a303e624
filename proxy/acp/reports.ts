// Tool calls that passed no gate, or went ahead although one refused them. They can only be judged afterwards.
import type { Entry } from '../audit/schema';
import type { Action, Judgement } from '../policy/action';
import { SEVERITY } from '../policy/decide';
import { actionOfCall, type ReadFile } from './requests';
import type { Session } from './session';
import type { Listener } from './sessions';
import { type ActionEntry, actionEntry, type TrackedCall } from './tracked-call';

export interface ReportOptions {
  judge(session: Session, action: Action): Judgement;
  readFile: ReadFile;
  emit(entry: Entry): void;
}

type Watcher = (session: Session, call: TrackedCall, entry: ActionEntry) => void;

interface Look {
  action: Action;
  judgement: Judgement;
}

/** A gate that let only a read or a nameless tool pass may have seen a mere part of the call. */
function isGated({ judged }: TrackedCall): boolean {
  if (!judged) return false;
  const { gate, action } = judged.entry;
  const mayBePart =
    (gate === 'fs' && action.kind === 'read') || (gate === 'permission' && action.kind === 'tool' && !action.server);
  return !(judged.ruling.allowed && mayBePart);
}

export class Reports implements Listener {
  /** The disk may have changed by the time a call ends, so calls are also judged as they are announced. */
  private readonly earlyLooks = new WeakMap<TrackedCall, Look & { key: string }>();
  private readonly watchers: Watcher[] = [];
  private readonly concluded = new WeakSet<TrackedCall>();

  constructor(private readonly options: ReportOptions) {}

  /** Tells of each call that ran without passing a gate, or in spite of a refusal. */
  onUngated(watcher: Watcher): void {
    this.watchers.push(watcher);
  }

  callChanged(session: Session, call: TrackedCall): void {
    if (call.done) this.conclude(session, call, call.state.status === 'completed');
    else if (!isGated(call) && session.info.coverage?.hook !== 'active') this.look(session, call);
  }

  turnEnded(session: Session): void {
    for (const call of session.calls.values()) {
      // An agent that gives its calls no status only ever announces them.
      const hasRun = call.reported && (call.state.status ?? 'in_progress') === 'in_progress';
      if (hasRun && !call.judged) this.conclude(session, call, true);
    }
  }

  private look(session: Session, call: TrackedCall): Look | undefined {
    const early = this.earlyLooks.get(call);
    const key = JSON.stringify(actionOfCall(call, session, () => undefined));
    if (key === undefined || early?.key === key) return early;
    const action = actionOfCall(call, session, this.options.readFile);
    if (!action) return early;
    const look = { key, action, judgement: this.options.judge(session, action) };
    call.noteJudgement(look.judgement);
    if (early && SEVERITY[early.judgement.verdict.decision] > SEVERITY[look.judgement.verdict.decision]) return early;
    this.earlyLooks.set(call, look);
    return look;
  }

  private conclude(session: Session, call: TrackedCall, completed: boolean): void {
    if (this.concluded.has(call)) return;
    const entry = isGated(call) ? this.overruled(call, completed) : this.ungated(session, call, completed);
    this.earlyLooks.delete(call);
    if (!entry) return;
    this.options.emit(entry);
    this.concluded.add(call);
    if (completed) for (const watcher of this.watchers) watcher(session, call, entry);
  }

  private ungated(session: Session, call: TrackedCall, completed: boolean): ActionEntry | undefined {
    const look = this.look(session, call);
    if (!look) return undefined;
    const { action, judgement } = look;
    if (action.kind === call.judged?.entry.action.kind) return undefined;
    const { verdict } = judgement;
    // A command that failed may have done its work first. A file tool that failed did nothing.
    const ran = completed || (action.kind === 'command' && call.state.status === 'failed');
    const outcome = verdict.decision === 'allow' ? 'allowed' : ran ? 'observed' : 'prevented';
    const layer = outcome === 'prevented' ? 'agent' : 'rule';
    return { ...actionEntry(session, call.event, 'report', action, judgement), layer, outcome };
  }

  private overruled({ judged }: TrackedCall, completed: boolean): ActionEntry | undefined {
    if (!judged || judged.ruling.allowed || !completed) return undefined;
    const { entry } = judged;
    // Agents also call a refused tool call completed. Only a write can be checked, and a hook's refusal holds.
    if (entry.action.kind !== 'write' || entry.gate === 'hook') return undefined;
    const written = entry.action.changes.some(
      ({ path, before, after }) => after !== undefined && after !== before && this.options.readFile(path) === after,
    );
    return written ? { ...entry, outcome: 'observed' } : undefined;
  }
}
