// What every gate calls. An action is judged, perhaps rated by the advisor, journalled, perhaps put to the user,
// and only then let through or refused.
import { placeOf } from '../acp/placement';
import type { Session } from '../acp/session';
import type { Listener } from '../acp/sessions';
import { type ActionEntry, actionEntry, type TrackedCall } from '../acp/tracked-call';
import { findingOf } from '../acp/wording';
import type { Advisor } from '../advisor/advisor';
import type { Answer } from '../audit/schema';
import type { Trail } from '../audit/trail';
import { messageOf } from '../errors';
import { newId } from '../identity';
import type { Action, Judgement, Verdict } from '../policy/action';
import { applyPolicy, judge, type Scope } from '../policy/judge';
import { rootsOf } from '../policy/roots';
import type { Policy } from '../policy/schema';
import { localWorld } from '../policy/world';
import type { Attempt, Question, Ruling, User } from './attempt';
import { Memory } from './memory';
import { isSpent, spend } from './once';

export interface GuardOptions {
  /** The data folder. */
  folder: string;
  policy(): Policy;
  trail: Trail;
  context: Scope['context'];
  user: User;
}

/** An attempt on its way to a ruling. */
interface Case extends Attempt {
  judgement: Judgement;
  entry: ActionEntry;
}

const CANCELLED: Verdict = {
  decision: 'deny',
  rule: 'cancelled',
  reason: 'Cancelled while acp-guard was waiting for an answer, so it did not run.',
};

export class Guard implements Listener {
  private readonly world = localWorld();
  private readonly memories = new WeakMap<Session, Memory>();
  private advisor: Promise<Advisor> | undefined;

  constructor(private readonly options: GuardOptions) {}

  /** Never throws. The ruling comes at once, keeping messages in order, unless the advisor or the user must be heard. */
  decide(attempt: Attempt): Ruling | Promise<Ruling> {
    const { session, gate, action } = attempt;
    const judgement = this.judge(session, action, attempt.verdict);
    const { verdict, readOnly } = judgement;
    const passes = verdict.decision === 'allow' || this.memoryOf(session).isApproved(action, verdict);
    const { call, settled } = placeOf(attempt, passes);
    if (settled) return settled;

    call?.noteJudgement(judgement);
    const entry = actionEntry(session, call?.event ?? newId(), gate, action, judgement);
    const current: Case = { ...attempt, call, judgement, entry };
    const isUnexamined = verdict.decision === 'allow' && !verdict.exception && !readOnly;
    return action.kind === 'command' && isUnexamined && this.options.policy().advisor.provider
      ? this.consult(current, action)
      : this.enforce(current);
  }

  /** The rules' judgement alone. A fault in judging is a refusal. */
  judge(session: Session, action: Action, given?: Verdict): Judgement {
    try {
      const scope = this.scopeOf(session);
      return given ? bare(applyPolicy(given, action, scope)) : judge(action, scope);
    } catch (error) {
      return bare(internalError(error));
    }
  }

  /** Worked out anew each time, since the agent may have added a worktree. */
  rootsOf(session: Session): string[] {
    return rootsOf(session.folders, this.world);
  }

  /** Records the user's answer to the agent's own permission request. */
  noteAnswer(session: Session, event: string, answer: Answer): void {
    this.options.trail.note({ type: 'answer', session: session.id, event, answer, askedBy: 'agent' });
  }

  /** An action that was let through has ended. */
  settle(session: Session): void {
    this.memoryOf(session).made.settle();
  }

  callChanged(session: Session, call: TrackedCall): void {
    if (call.done) this.settle(session);
  }

  cancelled(session: Session): void {
    this.memoryOf(session).interrupt();
  }

  turnEnded(session: Session): void {
    this.memoryOf(session).interrupt();
    this.memoryOf(session).made.settle(true);
  }

  private async consult(current: Case, { command, cwd }: Extract<Action, { kind: 'command' }>): Promise<Ruling> {
    const { session, entry } = current;
    const { folder, policy, user } = this.options;
    const signal = this.signalOf(current);
    try {
      this.advisor ??= import('../advisor/advisor').then(({ createAdvisor }) =>
        createAdvisor({ folder, settings: () => policy().advisor }),
      );
      const advisor = await this.advisor;
      const advice = await advisor.consult({ command, cwd: cwd ?? session.cwd, session: session.id, signal });
      signal.throwIfAborted();
      if (advice.notice) user.tell(session, { text: advice.notice });
      entry.opinion = advice.opinion;
      if (advice.verdict) {
        entry.verdict = applyPolicy(advice.verdict, entry.action, this.scopeOf(session));
        entry.layer = 'advisor';
      }
    } catch (error) {
      entry.verdict = signal.aborted ? CANCELLED : internalError(error);
      if (signal.aborted) entry.layer = 'user';
    }
    return this.enforce(current);
  }

  /** Journals the verdict, and then gives it effect. */
  private enforce(current: Case): Ruling | Promise<Ruling> {
    const { session, action, entry } = current;
    const { verdict } = entry;
    const { user, trail } = this.options;
    try {
      if (verdict.decision === 'allow') {
        // Another process was quicker to use the exception, so the verdict is another now.
        if (!this.spendException(current)) return this.decide(current);
        trail.commit(entry);
        return this.allow(current, false);
      }
      if (this.memoryOf(session).isApproved(action, verdict)) {
        entry.layer = 'user';
        trail.commit(entry);
        return this.allow(current, true);
      }
      if (verdict.decision === 'ask' && user.ask && session.info.acpId !== undefined) {
        entry.outcome = 'pending';
        trail.commit(entry);
        return this.ask(current, user.ask.bind(user));
      }
      entry.verdict = { ...verdict, decision: 'deny' };
      entry.outcome = 'prevented';
      trail.commit(entry);
    } catch (error) {
      return this.refuseUnrecorded(current, error);
    }
    if (verdict === CANCELLED) return conclude(current, { allowed: false, cancelled: true, reason: verdict.reason });
    user.tell(session, { verb: 'blocked', action, text: findingOf(verdict), event: entry.event });
    return conclude(current, { allowed: false, reason: `Blocked by acp-guard (${verdict.rule}): ${verdict.reason}` });
  }

  /** False if the verdict rests on an exception that holds once, and that is gone. */
  private spendException({ session, action, entry: { verdict } }: Case): boolean {
    if (verdict.exception === undefined) return true;
    // An action that trips several rules has an exception for each, under one id.
    const used = this.options.policy().exceptions.filter(({ id, once }) => once && id === verdict.exception);
    if (used[0] && !spend(this.options.folder, used[0])) return false;
    for (const { rule } of used) this.memoryOf(session).approve(action, { ...verdict, rule }, 'turn');
    return true;
  }

  private async ask(current: Case, put: (question: Question) => Promise<Answer>): Promise<Ruling> {
    const { session, action, entry } = current;
    const { verdict, event } = entry;
    const memory = this.memoryOf(session);
    const answer = await memory.askOnce({ ...current, verdict, event, signal: this.signalOf(current) }, put);
    try {
      this.options.trail.commit({ type: 'answer', session: session.id, event, answer, askedBy: 'guard' });
    } catch (error) {
      return this.refuseUnrecorded(current, error);
    }
    if (answer === 'cancelled') {
      return conclude(current, { allowed: false, cancelled: true, reason: `${CANCELLED.reason} ${verdict.reason}` });
    }
    if (answer === 'reject') {
      this.options.user.tell(session, { verb: 'blocked', action, text: 'You rejected it.', event });
      const reason = `acp-guard asked the user, who rejected it. ${verdict.reason}`;
      return conclude(current, { allowed: false, reason });
    }
    memory.approve(action, verdict, answer === 'allow-session' ? 'session' : 'turn');
    return this.allow(current, true);
  }

  private allow(current: Case, approved: boolean): Ruling {
    if (!current.judgement.readOnly) this.memoryOf(current.session).made.expect(current.judgement);
    return conclude(current, { allowed: true, approved, reason: '' });
  }

  private refuseUnrecorded(current: Case, error: unknown): Ruling {
    const reason = messageOf(error);
    this.options.user.tell(current.session, { verb: 'blocked', action: current.action, text: reason });
    return conclude(current, { allowed: false, unrecorded: true, reason });
  }

  private memoryOf(session: Session): Memory {
    let memory = this.memories.get(session);
    if (!memory) {
      memory = new Memory(session.cwd);
      this.memories.set(session, memory);
    }
    return memory;
  }

  private scopeOf(session: Session): Scope {
    const { made } = this.memoryOf(session);
    const { folder, policy, context } = this.options;
    return {
      policy: policy(),
      cwd: session.cwd,
      roots: this.rootsOf(session),
      context,
      world: this.world,
      madeByAgent: (path) => made.has(path),
      isSpent: (exception) => isSpent(folder, exception),
    };
  }

  private signalOf({ session, signal }: Case): AbortSignal {
    if (session.cancelled) return AbortSignal.abort();
    const turn = this.memoryOf(session).signal;
    return signal ? AbortSignal.any([turn, signal]) : turn;
  }
}

function conclude({ call, gate, entry, judgement }: Case, outcome: Omit<Ruling, 'event' | 'judgement'>): Ruling {
  const ruling = { ...outcome, event: entry.event, call, judgement };
  if (call) call.judged = { entry, ruling, gates: new Set([gate]) };
  return ruling;
}

function bare(verdict: Verdict): Judgement {
  return { verdict, commands: [], effects: [], readOnly: false, creates: [] };
}

function internalError(error: unknown): Verdict {
  const reason = `acp-guard failed to judge this, and so refuses it: ${messageOf(error)}`;
  return { decision: 'deny', rule: 'internal-error', reason };
}
