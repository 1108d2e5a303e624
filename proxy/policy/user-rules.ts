// The path patterns and command rules that a policy adds.
import type { Effect, Invocation, Objection } from './effects/effect';
import { firstShown } from './effects/read';
import { compilePatterns } from './look/ignore-files';
import type { Look } from './look/look';
import { globMatcher } from './look/patterns';
import { below, fromWindows, topOf } from './paths';
import { ruleById } from './rules';
import type { ProjectPolicy } from './schema';
import { programName } from './shell/flags';

type PathRule = ProjectPolicy['paths'][number];

function covers({ pattern: written }: PathRule, path: string, roots: string[], look: Look): boolean {
  const pattern = look.world.platform === 'win32' ? fromWindows(written) : written;
  const matches = (text: string, base: string): boolean => {
    const inner = look.within(path, base) && below(path, base);
    return Boolean(inner) && compilePatterns(text).ignores(look.kind(path) === 'folder' ? `${inner}/` : `${inner}`);
  };
  if (pattern.startsWith('~/')) return matches(pattern.slice(1), look.world.home);
  // A leading slash means the top of the disk, and also, as in .gitignore, the top of the project.
  const top = topOf(pattern);
  return (
    (top !== undefined && matches(pattern.slice(top.length - 1), top)) || roots.some((root) => matches(pattern, root))
  );
}

/** What the last matching pattern says of the effect. */
export function judgeByPaths(effect: Effect, rules: PathRule[], roots: string[], look: Look): Objection | undefined {
  if (effect.kind !== 'read' && effect.kind !== 'write' && effect.kind !== 'delete') return undefined;
  const access = effect.kind === 'read' ? 'read' : 'write';
  const relevant = rules.filter((rule) => rule[access] ?? (access === 'write' && !rule.read));
  if (relevant.length === 0) return undefined;
  const judge = (path: string): Objection | undefined => {
    const rule = relevant.findLast((each) => covers(each, path, roots, look));
    if (!rule) return undefined;
    return {
      rule: 'policy.path',
      decision: rule[access] ?? 'deny',
      target: path,
      what: `${effect.kind}s ${look.show(path)}, which matches ${rule.pattern}`,
      advice: rule.reason || (ruleById('policy.path')?.reason ?? ''),
    };
  };
  const objectTo = (path: string): Objection | undefined => {
    const objection = judge(path);
    return objection?.decision === 'allow' ? undefined : objection;
  };
  if (effect.kind === 'write') return judge(effect.path);
  const inside = firstShown({ ...effect, kind: 'read' }, look, objectTo);
  const own = judge(effect.path);
  return inside ?? (own?.decision === 'allow' || effect.kind === 'delete' ? own : undefined);
}

/** `-f` is also found in `-rf`, and `--force` in `--force=yes`. */
function hasArgument(args: string[], wanted: string): boolean {
  const matches = globMatcher(wanted);
  if (/^-[a-z]+$/i.test(wanted)) {
    const letters = args.filter((arg) => /^-[a-z]+$/i.test(arg)).join('');
    if ([...wanted].every((letter) => letters.includes(letter))) return true;
  }
  return args.some((arg) => matches(arg) || (wanted.startsWith('-') && arg.startsWith(`${wanted}=`)));
}

/** What the last matching command rule says of one simple command. */
export function judgeByCommands(source: Invocation, rules: ProjectPolicy['commands']): Objection | undefined {
  const rule = rules.findLast(
    ({ program, args }) =>
      programName(program) === source.program && args.every((arg) => hasArgument(source.args, arg)),
  );
  if (!rule) return undefined;
  const target = [rule.program, ...rule.args].join(' ');
  const advice = rule.reason || 'The policy has a rule for this command.';
  return { rule: rule.id, decision: rule.decision, target, what: `runs ${target}`, advice, source };
}
