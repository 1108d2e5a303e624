// The two shapes in which knowledge of programs is written down.
import type { RuleId } from '../rules';
import type { Call, Program, Programs } from '../shell/call';
import { literal } from '../shell/marks';
import { shorten, words } from '../text';

/** Looks programs up by name. A name that several tables hold gets all of its entries, in order. */
export function byName(...tables: Programs[]): (name: string) => Program | undefined {
  const programs = new Map<string, Program>();
  for (const [names, program] of tables.flatMap((table) => Object.entries(table))) {
    for (const name of words(names)) {
      const earlier = programs.get(name);
      const both: Program = (call) => {
        earlier?.(call);
        program(call);
      };
      programs.set(name, earlier ? both : program);
    }
  }
  return (name) => programs.get(name);
}

const DRY_RUN =
  / (?:--?dry-?run(?:=(?!false|none)\S+)?|--?help|--what-?if|--preview(?:-only)?|--pretend|--noop|--generate-cli-skeleton) |^ help | (?:help|-h) $/i;
const MAX_LINE = 4000;

/** The arguments as one line, with a space before and after each. The spaces within an argument do not count. */
export function lineOf(args: string[]): string {
  return ` ${args
    .map((arg) => literal(arg).slice(0, 200).replace(/\s/g, '_'))
    .join(' ')
    .slice(0, MAX_LINE)} `;
}

export function isDryRun(call: Call): boolean {
  return DRY_RUN.test(lineOf(call.args));
}

/** The command without the flags that only skip a prompt, which names what is at stake well enough to group by. */
export function subjectOf({ program, args }: Call): string {
  return shorten(
    [program, ...args.filter((arg) => !/^(?:-[yq]|--(?:force|yes|quiet)|--?auto-approve)$/.test(arg))].join(' '),
    200,
  );
}

/**
 * Programs that are dangerous only in some forms. A pattern is tried on `lineOf` the arguments, so a space in it marks
 * the start or the end of an argument. Dry runs pass.
 */
export function forms(rule: RuleId, verb: string, patterns: Record<string, RegExp>): Programs {
  const entry =
    (pattern: RegExp): Program =>
    (call) => {
      if (!call.understood && pattern.test(lineOf(call.args)) && !isDryRun(call))
        call.hazard(rule, verb, subjectOf(call));
    };
  return Object.fromEntries(Object.entries(patterns).map(([names, pattern]) => [names, entry(pattern)]));
}
