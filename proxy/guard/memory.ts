import { covers } from '../acp/same-action';
import type { Action, Verdict } from '../policy/action';
import { MadeFiles } from './made-files';

interface Approval {
  action: Action;
  rule: string;
}

/** What the guard keeps in mind about one session. */
export class Memory {
  readonly made = new MadeFiles();
  private readonly approvals: Record<'turn' | 'session', Approval[]> = { turn: [], session: [] };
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

  interrupt(): void {
    this.turn?.abort();
    this.turn = undefined;
    this.approvals.turn.length = 0;
  }
}
