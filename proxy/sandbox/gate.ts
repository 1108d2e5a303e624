// The sandbox's part in the running proxy: connections are ruled on, and refused writes recorded.
import { existsSync } from 'node:fs';
import type { Session } from '../acp/session';
import type { Listener } from '../acp/sessions';
import { keepWithin } from '../bounded';
import type { Running } from '../extension';
import type { Ruling } from '../guard/attempt';
import { newId } from '../identity';
import type { Verdict } from '../policy/action';
import type { Policy } from '../policy/schema';
import { type Address, canonical, listedHosts, matches } from './hosts';

const REPEAT_MS = 500;
/** Beyond this many different hosts and paths in a session, the oldest start a new event when they come again. */
const MAX_FOLDED = 5000;

/** One event, and how often its action has happened. */
interface Fold {
  session: Session;
  ruling: Promise<Pick<Ruling, 'allowed' | 'reason' | 'event'>>;
  count: number;
}

export class SandboxGate implements Listener {
  private readonly folds = new Map<string, Fold>();
  /** By their event. */
  private readonly repeated = new Map<string, Fold>();
  private timer: NodeJS.Timeout | undefined;
  private policy: Policy | undefined;

  constructor(
    private readonly running: Running,
    /** The hosts of the model and of the IDE's MCP servers. */
    private readonly openHosts: Set<string>,
    /** Files in which the agent keeps both notes to itself and programs to start. It works without saving them. */
    private readonly stateFiles: string[],
  ) {}

  async mayConnect({ host: spelled, port }: Address): Promise<true | string> {
    const { conversation, guard } = this.running;
    const policy = this.running.policy();
    // A new policy may rule otherwise on a host that the old one refused.
    if (policy !== this.policy)
      for (const key of this.folds.keys()) if (!key.startsWith('allow ')) this.folds.delete(key);
    this.policy = policy;

    const host = canonical(spelled);
    const target = `${host.includes(':') ? `[${host}]` : host}:${port}`;
    const session = conversation.current;
    const isListed = [...this.openHosts, ...listedHosts(policy.sandbox)].some((each) => matches(each, { host, port }));
    const verdict: Verdict = isListed
      ? { decision: 'allow', rule: 'sandbox.listed', target, reason: `${target} is on the sandbox's list.` }
      : {
          decision: session.turn ? 'ask' : 'deny',
          rule: 'sandbox.host',
          target,
          reason: `${target} is not on the sandbox's list of hosts. The user can add it to sandbox.allowedDomains.`,
        };
    // The user's answer holds for the turn, so parallel connections share one question.
    const key = `${verdict.decision} ${session.id} ${isListed ? '' : session.turn} ${target}`;
    const ruling = await this.fold(key, session, async () => {
      const ruled = await guard.decide({ session, gate: 'sandbox', action: { kind: 'connect', host, port }, verdict });
      if (ruled.unrecorded) this.folds.delete(key);
      return ruled;
    });
    return ruling.allowed || ruling.reason;
  }

  noteRefusedWrite(operation: string, path: string): void {
    // Attempts are reported, not failures: `mkdir -p` tries each folder on the way, and devices are the sandbox's own.
    if (/^\/(dev|proc)\//.test(path) || (operation.startsWith('mkdir') && existsSync(path))) return;
    const { conversation, trail } = this.running;
    const session = conversation.current;
    // With the drafts and locks that go with it.
    const stateFile = this.stateFiles.find((file) => path.startsWith(file));
    void this.fold(`write ${session.id} ${stateFile ?? path}`, session, async () => {
      const reason = `A program tried to change ${stateFile ?? path}, which is read-only in the sandbox.`;
      const event = newId();
      if (stateFile) {
        trail.note({ type: 'notice', session: session.id, event, code: 'sandbox-state', level: 'info', text: reason });
        return { allowed: false, reason, event };
      }
      trail.note({
        type: 'action',
        session: session.id,
        event,
        gate: 'sandbox',
        action: { kind: 'write', changes: [{ op: /unlink|rmdir/.test(operation) ? 'delete' : 'write', path }] },
        verdict: { decision: 'deny', rule: 'sandbox.write', target: path, reason, locked: true },
        layer: 'sandbox',
        outcome: 'prevented',
      });
      return { allowed: false, reason, event };
    });
  }

  turnEnded(): void {
    this.flush();
  }

  /** Records the counts that have risen. */
  private flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const [event, { session, count }] of this.repeated) {
      this.running.trail.note({ type: 'repeat', session: session.id, event, count });
    }
    this.repeated.clear();
  }

  private async fold(key: string, session: Session, rule: () => Fold['ruling']): Fold['ruling'] {
    const known = this.folds.get(key);
    if (!known) {
      const ruling = rule();
      this.folds.set(key, { session, ruling, count: 1 });
      keepWithin(MAX_FOLDED, this.folds);
      return ruling;
    }
    const ruling = await known.ruling;
    known.count++;
    this.repeated.set(ruling.event, known);
    this.timer ??= setTimeout(() => this.flush(), REPEAT_MS).unref();
    return ruling;
  }
}
