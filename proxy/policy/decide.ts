// From objections to one verdict: changed decisions, exceptions and the preset.
import { REDACTED, redact } from '../audit/redact';
import { withoutValues } from '../audit/secret-files';
import type { Action, Decision, Verdict } from './action';
import type { Objection } from './effects/effect';
import type { Look } from './look/look';
import { expandHome, topOf } from './paths';
import type { Exception } from './schema';
import type { Scope } from './scope';
import { readable } from './shell/marks';
import { shorten } from './text';

export const SEVERITY: Record<Decision, number> = { allow: 0, ask: 1, deny: 2 };
const MAX_EXCERPT = 500;

export function stricter(one: Decision, other: Decision = 'allow'): Decision {
  return SEVERITY[other] > SEVERITY[one] ? other : one;
}

export function toVerdict({ rule, decision, what, advice, locked, target, source, unknown }: Objection): Verdict {
  return {
    decision,
    rule,
    reason: `This ${shorten(readable(what), MAX_EXCERPT)}. ${advice}`,
    ...(locked && { locked }),
    ...(target && { target: shorten(readable(target), MAX_EXCERPT) }),
    ...(source && { excerpt: shorten(readable(source.text), MAX_EXCERPT) }),
    ...(unknown && { unknown }),
  };
}

/** An exception that was made in the dashboard holds the text as it was recorded. */
function isSameText(wanted: string, actual: string): boolean {
  return (
    wanted === actual ||
    (wanted.includes(REDACTED) && [actual, withoutValues(actual)].map((text) => redact(text)).includes(wanted))
  );
}

function excuses(exception: Exception, verdict: Verdict, action: Action, scope: Scope, look: Look): boolean {
  const { rule, target, command, project, once } = exception;
  const resolve = (path: string): string => look.resolve(expandHome(path, look.world.home), look.cwd);
  const coversTarget = (wanted: string, actual: string = ''): boolean =>
    isSameText(wanted, actual) || (topOf(actual) !== undefined && look.within(actual, resolve(wanted)));
  return (
    rule === verdict.rule &&
    (target === undefined || coversTarget(target, verdict.target)) &&
    (command === undefined || (action.kind === 'command' && isSameText(command.trim(), action.command.trim()))) &&
    (project === undefined || [look.cwd, ...look.roots].some((root) => look.same(root, resolve(project)))) &&
    !(once && scope.isSpent?.(exception))
  );
}

/** Locked outranks unlocked, and what is certain outranks what is not. Among equals the first stands. */
function weight({ decision, locked, unknown }: Verdict): number {
  return SEVERITY[decision] * 4 + (locked ? 2 : 0) + (unknown ? 0 : 1);
}

export function decide(verdicts: Verdict[], action: Action, scope: Scope, look: Look): Verdict {
  const { exceptions, preset } = scope.policy;
  let worst: Verdict | undefined;
  let passed: Verdict | undefined;
  for (const verdict of verdicts) {
    if (verdict.decision === 'allow') {
      passed ??= verdict;
      continue;
    }
    const fitting = verdict.locked ? [] : exceptions.filter((each) => excuses(each, verdict, action, scope, look));
    // A lasting exception goes first, so that one for a single use is not spent needlessly.
    const exception = fitting.find(({ once }) => !once) ?? fitting[0];
    if (!exception) {
      if (!worst || weight(verdict) > weight(worst)) worst = verdict;
    } else if (!passed?.exception || exception.once) {
      const reason = `An exception in the policy allows this${exception.note ? `: ${exception.note}` : '.'}`;
      passed = { ...verdict, decision: 'allow', reason, exception: exception.id ?? exception.rule };
    }
  }
  if (!worst) return passed ?? { decision: 'allow', rule: 'default', reason: 'No rule objects.' };
  return preset === 'observe' && !worst.locked ? { ...worst, decision: 'allow', unenforced: worst.decision } : worst;
}
