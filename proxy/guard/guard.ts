// What every gate calls. An action is judged, perhaps rated by the advisor, journalled, perhaps put to the user,
// and only then let through or refused.
import type { Line } from '../acp/chat';
import type { Listener } from '../acp/conversation';
import { callBehind, covers } from '../acp/same-action';
import type { Session } from '../acp/session';
import type { ActionEntry, TrackedCall } from '../acp/tracked-call';
import type { Advisor } from '../advisor/advisor';
import type { Answer, Gate } from '../audit/schema';
import type { Trail } from '../audit/trail';
import { messageOf } from '../errors';
import { newId } from '../identity';
import type { Action, Judgement, Verdict } from '../policy/action';
import { applyPolicy, judge, type Scope } from '../policy/judge';
import { rootsOf } from '../policy/roots';
import type { Policy } from '../policy/schema';
import { localWorld } from '../policy/world';
import { Memory } from './memory';
import { isSpent, spend } from './once';

export interface Attempt {
  session: Session;
  gate: Gate;
  action: Action;
  /** The tool call that it belongs to, where the gate knows. */
  call?: TrackedCall;
  /** The gate's own verdict, on what the rules know nothing of. The policy still applies to it. */
  verdict?: Verdict;
  /** Aborts when whoever asked has stopped waiting. */
  signal?: AbortSignal;
}

export interface Ruling {
  allowed: boolean;
  /** The user said yes to the guard's own question, and need not be asked by the agent too. */
  approved?: boolean;
  /** Refused only because the wait for an answer was called off. */
  cancelled?: boolean;
  /** For the model, when refused. */
  reason: string;
  event: string;
  judgement: Judgement;
}

export interface Question extends Attempt {
  verdict: Verdict;
  event: string;
  signal: AbortSignal;
}

export interface User {
  ask(question: Question): Promise<Answer>;
  tell(session: Session, line: Line): void;
}

export interface GuardOptions {
  /** The data folder. */
  folder: string;
  policy(): Policy;
  trail: Trail;
  context: Scope['context'];
  /** Without one, `ask` is `deny`. */
  user?: User;
  /** Takes what is not about one action, such as an advisor that is down. */
  warn(session: Session, text: string): void;
}

/** An attempt on its way to a ruling. */
interface Case extends Attempt {
  judgement: Judgement;
  entry: ActionEntry;
}

export class Guard implements Listener {
  private readonly world = localWorld();
  private readonly memories = new WeakMap<Session, Memory>();
  private advisor: Promise<Advisor> | undefined;

  constructor(private readonly options: GuardOptions) {}

  /** Never throws. The ruling comes at once, keeping messages in order, unless the advisor or the user must be heard. */
  decide(attempt: Attempt): Ruling | Promise<Ruling> {
    const { session, gate, action } = attempt;
    const judgement = this.judge(session, action, attempt.verdict);
    const { verdict, effects } = judgement;
    const passes = verdict.decision === 'allow' || this.memoryOf(session).isApproved(action, verdict);
    let call = attempt.call ?? (gate === 'fs' || gate === 'terminal' ? callBehind(action, session) : undefined);

    const earlier = call?.judged;
    if (earlier) {
      const isSame = !earlier.gates.has(gate) && covers(earlier.entry.action, action, session.cwd);
      const isPart = action.kind === 'read' && earlier.entry.action.kind === 'write';
      if (passes ? isPart || (isSame && earlier.ruling.allowed) : isSame && !earlier.ruling.allowed) {
        if (isSame) earlier.gates.add(gate);
        return { ...earlier.ruling, allowed: passes, cancelled: !passes && earlier.ruling.cancelled };
      }
      // A gate that has been passed already is seeing a second action.
      if (isPart || (earlier.gates.has(gate) && earlier.entry.action.kind !== 'read')) call = undefined;
    }

    const event = call?.event ?? newId();
    const entry: ActionEntry = {
      type: 'action',
      session: session.id,
      event,
      gate,
      action,
      verdict,
      effects,
      layer: gate === 'sandbox' ? 'sandbox' : 'rule',
      outcome: 'allowed',
    };
    const current: Case = { ...attempt, call, judgement, entry };
    call?.noteJudgement(judgement);
    const isUnexamined = verdict.decision === 'allow' && !verdict.exception && !judgement.readOnly;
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

  private async consult(current: Case, { command, cwd }: Extract<Action, { kind: 'command' }>): Promise<Ruling> {
    const { session, entry } = current;
    const { folder, policy, warn } = this.options;
    const signal = this.signalOf(current);
    try {
      this.advisor ??= import('../advisor/advisor').then((module) =>
        module.createAdvisor({ folder, settings: () => policy().advisor }),
      );
      const advice = await (await this.advisor).consult({
        command,
        cwd: cwd ?? session.cwd,
        session: session.id,
        signal,
      });
      signal.throwIfAborted();
      if (advice.notice) warn(session, advice.notice);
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

  private enforce(current: Case): Ruling | Promise<Ruling> {
    const { session, action, entry } = current;
    const { verdict } = entry;
    const { user, trail } = this.options;
    const memory = this.memoryOf(session);
    try {
      if (verdict.decision === 'allow') {
        // An action that trips several rules has an exception for each, under one id.
        const used = this.options.policy().exceptions.filter(({ id, once }) => once && id && id === verdict.exception);
        if (used[0]) spend(this.options.folder, used[0]);
        trail.commit(entry);
        for (const { rule } of used) memory.approve(action, { ...verdict, rule }, 'turn');
        return this.allow(current, false);
      }
      if (memory.isApproved(action, verdict)) {
        entry.layer = 'user';
        trail.commit(entry);
        return this.allow(current, true);
      }
      if (verdict.decision === 'ask' && user && session.info.acpId !== undefined) {
        entry.outcome = 'pending';
        trail.commit(entry);
        return this.ask(current, user);
      }
      entry.verdict = { ...verdict, decision: 'deny' };
      entry.outcome = 'prevented';
      trail.commit(entry);
      if (verdict === CANCELLED)
        return this.conclude(current, { allowed: false, cancelled: true, reason: verdict.reason });
      return this.block(current, verdict.reason, entry.event);
    } catch (error) {
      return this.block(current, messageOf(error));
    }
  }

  private async ask(current: Case, user: User): Promise<Ruling> {
    const { session, action, entry } = current;
    const { verdict, event } = entry;
    const answer = await user.ask({ ...current, verdict, event, signal: this.signalOf(current) });
    try {
      this.options.trail.commit({ type: 'answer', session: session.id, event, answer, askedBy: 'guard' });
    } catch (error) {
      return this.block(current, messageOf(error));
    }
    if (answer === 'cancelled') {
      return this.conclude(current, {
        allowed: false,
        cancelled: true,
        reason: `${CANCELLED.reason} ${verdict.reason}`,
      });
    }
    if (answer === 'reject') {
      user.tell(session, { verb: 'blocked', action, text: 'You rejected it.', event });
      return this.conclude(current, {
        allowed: false,
        reason: `acp-guard asked the user, who rejected it. ${verdict.reason}`,
      });
    }
    this.memoryOf(session).approve(action, verdict, answer === 'allow-session' ? 'session' : 'turn');
    return this.allow(current, true);
  }

  private allow(current: Case, approved: boolean): Ruling {
    const { creates, effects, readOnly } = current.judgement;
    if (!readOnly)
      this.memoryOf(current.session).made.expect(
        creates,
        effects.map(({ target }) => target),
      );
    return this.conclude(current, { allowed: true, approved, reason: '' });
  }

  private block(current: Case, reason: string, event?: string): Ruling {
    this.options.user?.tell(current.session, { verb: 'blocked', action: current.action, text: reason, event });
    return this.conclude(current, {
      allowed: false,
      reason: `Blocked by acp-guard (${current.entry.verdict.rule}): ${reason}`,
    });
  }

  private conclude({ call, gate, entry, judgement }: Case, outcome: Omit<Ruling, 'event' | 'judgement'>): Ruling {
    const ruling = { ...outcome, event: entry.event, judgement };
    if (call) call.judged = { entry, ruling, gates: new Set([gate]) };
    return ruling;
  }
}

const CANCELLED: Verdict = {
  decision: 'deny',
  rule: 'cancelled',
  reason: 'Cancelled while acp-guard was waiting for an answer, so it did not run.',
};

function bare(verdict: Verdict): Judgement {
  return { verdict, commands: [], effects: [], readOnly: false, creates: [] };
}

function internalError(error: unknown): Verdict {
  const reason = `acp-guard failed to judge this, and so refuses it: ${messageOf(error)}`;
  return { decision: 'deny', rule: 'internal-error', reason };
}
