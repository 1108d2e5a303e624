import { once } from 'node:events';
import { covers } from '../acp/same-action';
import type { Answer } from '../audit/schema';
import type { Action, Verdict } from '../policy/action';
import type { Question } from './attempt';
import { MadeFiles } from './made-files';

interface Approval {
  action: Action;
  rule: string;
}

/** What the guard keeps in mind about one session. */
export class Memory {
  readonly made = new MadeFiles();
  private readonly approvals: Record<'turn' | 'session', Approval[]> = { turn: [], session: [] };
  private readonly open = new Map<Question, Promise<Answer>>();
  private turn: AbortController | undefined;

  constructor(private readonly cwd: string) {}

  /** Aborts on cancel and at the turn's end. */
  get signal(): AbortSignal {
    this.turn ??= new AbortController();
    return this.turn.signal;
  }

  approve(action: Action, { rule }: Verdict, until: 'turn' | 'session'): void {
    this.approvals[until].push({ action, rule });
  }

  isApproved(action: Action, { rule, locked }: Verdict): boolean {
    const fits = (anyContent: boolean) => (approval: Approval) =>
      approval.rule === rule && covers(approval.action, action, this.cwd, anyContent);
    return !locked && (this.approvals.turn.some(fits(false)) || this.approvals.session.some(fits(true)));
  }

  /** Puts a question to the user, unless the same one is open already: then its answer serves both. */
  async askOnce(question: Question, put: (question: Question) => Promise<Answer>): Promise<Answer> {
    const { action, verdict, signal } = question;
    for (const [other, pending] of this.open) {
      if (signal.aborted) break;
      if (other.verdict.rule !== verdict.rule || !covers(other.action, action, this.cwd)) continue;
      const answer = await Promise.race([pending, once(signal, 'abort').then((): Answer => 'cancelled')]);
      // Only its own asker may have given up.
      if (answer !== 'cancelled' || !other.signal.aborted) return answer;
    }
    const answer = put(question).finally(() => this.open.delete(question));
    this.open.set(question, answer);
    return answer;
  }

  interrupt(): void {
    this.turn?.abort();
    this.turn = undefined;
    this.approvals.turn.length = 0;
  }
}
