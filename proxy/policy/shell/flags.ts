// The one flag parser. Programs differ only in which of their flags take a value.
import { words } from '../text';

/** `/usr/bin/RM` and `rm.exe` are both `rm`: macOS and Windows find a program in any letter case. */
export function programName(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1);
  return name.toLowerCase().replace(/(?<=.)\.(?:exe|cmd|bat|com)$/, '');
}

export interface Syntax {
  /** The flags that take a value, such as `-C --git-dir`. */
  valued?: string;
  /** Flags end at the first operand, as for a wrapper, whose other arguments belong to another program. */
  leading?: boolean;
  /** `-name` is one flag and not four, as in Go and Java programs. */
  singleDash?: boolean;
}

const wordLists = new Map<string, string[]>();

function namesIn(text: string): string[] {
  const names = wordLists.get(text) ?? words(text);
  wordLists.set(text, names);
  return names;
}

export class Flags {
  readonly operands: string[] = [];
  /** How many operands came before `--`, if there is one. */
  readonly beforeDashes: number | undefined;
  private readonly given: [flag: string, value?: string][] = [];

  constructor(args: string[], { valued = '', leading, singleDash }: Syntax = {}) {
    const takesValue = namesIn(valued);
    let index = 0;
    for (; index < args.length; index++) {
      const arg = args[index] ?? '';
      if (arg === '--') {
        this.beforeDashes = this.operands.length;
        index++;
        break;
      }
      if (arg.length < 2 || !arg.startsWith('-')) {
        if (leading) break;
        this.operands.push(arg);
      } else if (arg.startsWith('--') || singleDash || takesValue.includes(arg)) {
        const equals = arg.indexOf('=');
        if (equals > 0) this.given.push([arg.slice(0, equals), arg.slice(equals + 1)]);
        else this.given.push([arg, takesValue.includes(arg) ? args[++index] : undefined]);
      } else {
        for (let at = 1; at < arg.length; at++) {
          const flag = `-${arg[at]}`;
          const hasValue = takesValue.includes(flag);
          this.given.push([flag, hasValue ? arg.slice(at + 1) || args[++index] : undefined]);
          if (hasValue) break;
        }
      }
    }
    this.operands = this.operands.concat(args.slice(index));
  }

  /** Whether any of these spellings was given: `has('-r -R --recursive')`. */
  has(spellings: string): boolean {
    const names = namesIn(spellings);
    return this.given.some(([flag]) => names.includes(flag));
  }

  /** The same, for programs that accept the start of a long flag for the whole, as git and the GNU tools do. */
  hasOrStarts(spellings: string): boolean {
    const names = namesIn(spellings);
    return this.given.some(([flag]) => names.some((name) => (flag.length > 2 ? name.startsWith(flag) : name === flag)));
  }

  values(spellings: string): string[] {
    const names = namesIn(spellings);
    return this.given.flatMap(([flag, value]) => (names.includes(flag) && value !== undefined ? [value] : []));
  }

  value(spellings: string): string | undefined {
    return this.values(spellings).at(-1);
  }
}
