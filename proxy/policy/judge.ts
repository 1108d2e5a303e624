// The judge: an action becomes effects, the rules object to effects, and the policy turns objections into a verdict.
import { messageOf } from '../errors';
import type { Action, EffectSummary, Judgement, Verdict } from './action';
import { judgeAllowLists } from './allow-lists';
import { type Analysis, analyse } from './analysis';
import { decide, stricter, toVerdict } from './decide';
import { judgeDelete } from './effects/delete';
import { judgeDiscard } from './effects/discard';
import { type Effect, type Finding, type Objection, summarize } from './effects/effect';
import { judgeRead } from './effects/read';
import { touchesData } from './effects/self';
import { judgeSweep } from './effects/sweep';
import { judgeWrite } from './effects/write';
import { CannotLook, Look } from './look/look';
import { projectsOf } from './project';
import { ruleById } from './rules';
import type { Scope } from './scope';
import { isKnown, readable } from './shell/marks';
import { judgeByCommands, judgeByPaths } from './user-rules';

export type { Scope };

function judgeEffect(effect: Effect, look: Look): Finding | undefined {
  switch (effect.kind) {
    case 'read':
      return judgeRead(effect, look);
    case 'write':
      return judgeWrite(effect, look);
    case 'delete':
      return judgeDelete(effect, look);
    case 'sweep':
      return judgeSweep(effect, look);
    case 'discard':
      return judgeDiscard(effect, look);
    case 'use':
      return touchesData(effect.path, false, look);
    case 'hazard':
      return { rule: effect.rule, target: effect.target, what: `${effect.verb} ${effect.target}` };
  }
}

/** The strict preset's objection to an action that no other rule stops. */
function judgeStrictly(action: Action, { effects, readOnly }: Analysis, look: Look): Finding[] {
  if (action.kind === 'command' && !readOnly) {
    return [{ rule: 'strict.command', target: action.command, what: 'is not provably read-only' }];
  }
  return effects.flatMap((effect): Finding[] =>
    effect.kind === 'write' || effect.kind === 'delete'
      ? [{ rule: 'strict.write', target: effect.path, what: `${effect.kind}s ${look.show(effect.path)}` }]
      : [],
  );
}

function objectionsTo(action: Action, analysis: Analysis, { policy, context }: Scope, look: Look): Objection[] {
  const projects = analysis.effects.length + analysis.invocations.length > 0 ? projectsOf(look) : [];
  const valid = projects.flatMap(({ folder, policy: own }) => (typeof own === 'string' ? [] : [{ folder, ...own }]));
  const objections: Objection[] = [];

  const weigh = (finding: Finding): Objection => {
    const { decision = 'allow', locked, reason = '' } = ruleById(finding.rule) ?? {};
    const chosen = locked ? decision : (policy.rules[finding.rule] ?? decision);
    return { ...finding, decision: chosen, locked, advice: reason };
  };
  const looking = (effect: Effect, judgeIt: () => Objection | undefined): Objection | undefined => {
    try {
      return judgeIt();
    } catch (error) {
      if (!(error instanceof CannotLook)) throw error;
      const target = 'path' in effect ? effect.path : effect.target;
      return weigh({
        rule: 'look.failed',
        target,
        what: `may lose or disclose something in ${target}: ${error.message}`,
      });
    }
  };

  const hasCommandRules = [policy, ...valid].some(({ commands }) => commands.length > 0);
  const ruled = new Map(
    hasCommandRules ? analysis.invocations.map((each) => [each, judgeByCommands(each, policy.commands)]) : [],
  );
  for (const effect of analysis.effects) {
    const { source } = effect;
    const builtIn = looking(effect, () => {
      const finding = judgeEffect(effect, look);
      return finding && weigh(finding);
    });
    // The user's own rules replace the built-in ones, unless those are locked. A project's can only add to them.
    const allowed = source && ruled.get(source)?.decision === 'allow';
    const own = looking(effect, () => judgeByPaths(effect, policy.paths, look.roots, look));
    const added = valid.map(({ paths, folder }) => looking(effect, () => judgeByPaths(effect, paths, [folder], look)));
    const replaced = (allowed || own) && !builtIn?.locked;
    const standing = replaced ? builtIn && { ...builtIn, decision: 'allow' as const } : builtIn;
    for (const each of [own, standing, ...added]) if (each) objections.push({ ...each, source });
  }
  for (const [invocation, own] of ruled) {
    const added = valid.map(({ commands }) => judgeByCommands(invocation, commands));
    for (const each of [own, ...added]) if (each) objections.push(each);
  }
  for (const { file, policy: fault } of projects) {
    if (typeof fault !== 'string') continue;
    objections.push(
      weigh({ rule: 'policy.invalid', target: file, what: `cannot be judged: ${fault.replace(/\.$/, '')}` }),
    );
  }
  const stopped = objections.some(({ decision }) => decision !== 'allow');
  if (policy.preset === 'strict' && !stopped) objections.push(...judgeStrictly(action, analysis, look).map(weigh));

  return objections
    .filter(({ rule }) => context === 'user' || ruleById(rule)?.root)
    .map((each) => ({
      ...each,
      decision: valid.reduce((sofar, { rules }) => stricter(sofar, rules[each.rule]), each.decision),
    }));
}

function distinct(summaries: EffectSummary[]): EffectSummary[] {
  const byText = new Map(
    summaries.map(({ verb, target }) => [`${verb} ${target}`, { verb, target: readable(target) }]),
  );
  return [...byText.values()];
}

/** Never throws: an internal error is a refusal. */
export function judge(action: Action, scope: Scope): Judgement {
  try {
    const look = new Look(scope);
    const analysis = analyse(action, look);
    const { effects, invocations, readOnly } = analysis;
    const verdicts = objectionsTo(action, analysis, scope, look).map(toVerdict);
    const listed = judgeAllowLists(action, scope.policy);
    const written = effects.flatMap((effect) => (effect.kind === 'write' ? [effect.path] : []));
    return {
      verdict: decide(listed ? [...verdicts, listed] : verdicts, action, scope, look),
      commands: [...new Set(invocations.map(({ text }) => readable(text)))],
      effects: distinct(effects.flatMap(summarize)),
      readOnly,
      creates: [...new Set(written)].filter((path) => isKnown(path) && look.kind(path) === 'missing'),
    };
  } catch (error) {
    const reason = `The guard could not judge this (${messageOf(error)}). Try a simpler form.`;
    const verdict: Verdict = { decision: 'deny', rule: 'internal-error', reason };
    return { verdict, commands: [], effects: [], readOnly: false, creates: [] };
  }
}

/** Gives a verdict that was made elsewhere, such as the advisor's, the policy's decisions, exceptions and preset. */
export function applyPolicy(verdict: Verdict, action: Action, scope: Scope): Verdict {
  const decision = verdict.locked ? verdict.decision : (scope.policy.rules[verdict.rule] ?? verdict.decision);
  return decide([{ ...verdict, decision }], action, scope, new Look(scope));
}
