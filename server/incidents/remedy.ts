// The smallest change of policy that lets a stopped action pass, proven by judging the action again.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import type { AuditEvent } from '../../db/event';
import type { SessionRow } from '../../db/session';
import type { RecordedAction } from '../../proxy/audit/schema';
import type { Action, Verdict } from '../../proxy/policy/action';
import { applyPolicy, judge, type Scope } from '../../proxy/policy/judge';
import type { Exception, Policy } from '../../proxy/policy/schema';
import { localWorld, unknownWorld } from '../../proxy/policy/world';
import { type Address, listedHosts, matches } from '../../proxy/sandbox/hosts';
import { APPEND } from '../policy/jsonc';
import type { PolicyEdit } from '../policy/service';

/** A write of many protected files needs an exception for each. Past this, it is a matter for a rule. */
const MOST_EXCEPTIONS = 20;
/** The recorder's mark in a text that it kept only in part. */
const CUT = /\n\[… \d+ characters not recorded …\]\n/;
const TARGET_IS_COMMAND = /^(advisor\.|strict\.command$)/;

export interface Case {
  event: AuditEvent;
  session: SessionRow;
  policy: Policy;
}

type Refusal = { kind: 'none'; why: string };
type Settled = Refusal | { kind: 'in-place'; once: boolean; host: boolean } | { kind: 'host'; host: string };

export type Offer = Settled | { kind: 'exception'; project: boolean };
export type Proposal =
  Settled | { kind: 'exception'; exceptions: Exception[]; canWiden: boolean; judged: 'here' | 'elsewhere' };

export const none = (why: string): Refusal => ({ kind: 'none', why });
const LOCKED = none('This rule is locked: no exception or answer lets it pass.');

/** What only a missing disk objects to did not stop the action at the time. */
const passes = ({ decision, unenforced, unknown }: Verdict): boolean =>
  Boolean(unknown) || (decision === 'allow' && !unenforced);

function replayOf(action: RecordedAction): Action {
  if (action.kind !== 'write') return action;
  return {
    kind: 'write',
    changes: action.changes.map(({ op, path, to, before, after }) => ({
      op: op === 'create' || op === 'modify' ? 'write' : op,
      path,
      to,
      before: op === 'create' ? null : before,
      after,
    })),
  };
}

/** Only a session of this very machine may be judged by its disk. */
const ranHere = ({ owner, source, host }: SessionRow): boolean =>
  owner === null && (source === 'live' || source === 'exec') && host === hostname();

function scopeOf({ session, policy }: Case): Scope {
  const { project: cwd = '/', roots = [cwd], home = '/nonexistent' } = session.info;
  const platform = /^[a-z]:/i.test(cwd) ? 'win32' : 'linux';
  const world = ranHere(session) ? localWorld() : unknownWorld({ home, platform });
  return { policy, cwd, roots, context: 'user', world };
}

/** What the scope's policy makes of the objection that a verdict holds. */
function reconsider({ unenforced, ...verdict }: Verdict, action: Action, scope: Scope): Verdict {
  return applyPolicy({ ...verdict, decision: unenforced ?? verdict.decision }, action, scope);
}

function offerHost(address: Address, { sandbox }: Policy): Settled {
  // A pattern in place of a name would open more than was refused.
  if (address.host.includes('*')) return none('This is not the name of a host.');
  if (listedHosts(sandbox).some((listed) => matches(listed, address)))
    return { kind: 'in-place', once: false, host: true };
  return { kind: 'host', host: `${address.host.includes(':') ? `[${address.host}]` : address.host}:${address.port}` };
}

/** What can be done about an event, as far as is known without judging it again. */
export function offerFor(found: Case): Offer {
  const { event, session, policy } = found;
  const { action, verdict } = event;
  if (!action || !verdict || passes(verdict) || verdict.rule === 'cancelled') return none('No rule stopped this.');
  if (action.kind === 'connect') return offerHost(action, policy);
  if (event.gate === 'sandbox')
    return none('The sandbox has no exceptions. For the next launch, list the path in sandbox.writable.');
  if (verdict.locked) return LOCKED;
  if (verdict.rule === 'internal-error') return none('The guard failed to judge this, which no exception mends.');
  const today = reconsider(verdict, replayOf(action), scopeOf(found));
  if (!passes(today)) return { kind: 'exception', project: session.project !== null };
  return {
    kind: 'in-place',
    once: policy.exceptions.some(({ id, once }) => once && id === today.exception),
    host: false,
  };
}

/** `anyCommand` drops the command from an exception that its target alone can hold. */
export function proposalFor(found: Case, anyCommand: boolean): Proposal {
  const offer = offerFor(found);
  if (offer.kind !== 'exception') return offer;
  const { event, session, policy } = found;
  const action = replayOf(event.action as RecordedAction);
  const command = action.kind === 'command' ? action.command : undefined;
  const scope = scopeOf(found);
  const exceptions: Exception[] = [];
  let canWiden = false;

  // An action may break several rules, and a verdict names only the gravest.
  for (let verdict = event.verdict as Verdict; !passes(verdict); ) {
    if (verdict.locked) return LOCKED;
    const target = TARGET_IS_COMMAND.test(verdict.rule) ? undefined : verdict.target;
    const isExact = command !== undefined && !(target && (anyCommand || CUT.test(command)));
    canWiden ||= Boolean(command && target && !CUT.test(command));
    const exception = {
      rule: verdict.rule,
      ...(target && { target }),
      ...(isExact && { command }),
      ...(session.project && { project: session.project }),
    };
    if (CUT.test(`${exception.command}${target}`))
      return none('It was too long to record whole, so no exception can name it.');
    const isFutile =
      exceptions.length === MOST_EXCEPTIONS || exceptions.some((known) => isDeepStrictEqual(known, exception));
    // With neither a target nor a command, it would switch the whole rule off.
    if (isFutile || !(target || isExact)) {
      return none(`No narrow exception lets this pass. Change the rule ${verdict.rule} in the policy instead.`);
    }
    exceptions.push(exception);
    scope.policy = { ...policy, exceptions: [...policy.exceptions, ...exceptions] };
    // The recorded verdict may be the advisor's, or rest on a disk that has changed, so it is tested by itself.
    if (passes(reconsider(verdict, action, scope))) verdict = judge(action, scope).verdict;
  }
  return { kind: 'exception', exceptions, canWiden, judged: ranHere(session) ? 'here' : 'elsewhere' };
}

/** The exceptions of one action share an id, so that "once" spends them together. */
export function editsFor(
  proposal: Extract<Proposal, { kind: 'host' | 'exception' }>,
  more: Pick<Exception, 'once' | 'note'>,
): PolicyEdit[] {
  if (proposal.kind === 'host') return [{ path: ['sandbox', 'allowedDomains', APPEND], value: proposal.host }];
  const id = randomUUID().slice(0, 13);
  return proposal.exceptions.map((exception) => ({
    path: ['exceptions', APPEND],
    value: { id, ...exception, ...more },
  }));
}
