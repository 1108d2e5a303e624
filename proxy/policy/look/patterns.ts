// Patterns that an agent wrote. They can be made to take for ever, so each is bounded.
import { createContext, Script } from 'node:vm';
import picomatch from 'picomatch/posix';

const MAX_STARS = 5;
const MAX_GLOB_LENGTH = 1000;
const MATCH_MS = 200;

/** A test of names against a shell glob. One that is too involved to try matches everything. */
export function globMatcher(glob: string, ignoreCase: boolean = false): (name: string) => boolean {
  if (!/[*?[({\\]/.test(glob))
    return (name) => (ignoreCase ? name.toLowerCase() === glob.toLowerCase() : name === glob);
  if (glob.length > MAX_GLOB_LENGTH || glob.split(/\*+|\+\(/).length > MAX_STARS + 1) return () => true;
  // In a shell, and in find's -path, a star crosses slashes: `bash` says so.
  const matches = picomatch(glob, { dot: true, nocase: ignoreCase, bash: true, nonegate: true, posix: true });
  return (name) => matches(name);
}

const run = new Script('work()');
let sandbox: object | undefined;

/** Undefined if the work takes longer. Only `vm` can interrupt synchronous code. */
export function inTime<Result>(timeout: number, work: () => Result): Result | undefined {
  sandbox = Object.assign(sandbox ?? createContext(), { work });
  try {
    return run.runInContext(sandbox, { timeout });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
}

/** Whether a line of the text matches. A pattern that JavaScript cannot read, or cannot finish, is taken to match. */
export function hasMatch(text: string, source: string, ignoreCase: boolean = false): boolean {
  try {
    const caseless = ignoreCase || source.startsWith('(?i)');
    const pattern = new RegExp(fromPosix(source.replace(/^\(\?i\)/, '')), caseless ? 'im' : 'm');
    if (!/[*+?{]/.test(source)) return pattern.test(text);
    return inTime(MATCH_MS, () => pattern.test(text)) ?? true;
  } catch {
    return true;
  }
}

const CLASSES: Record<string, string> = {
  alpha: 'A-Za-z',
  alnum: 'A-Za-z0-9',
  digit: '0-9',
  xdigit: '0-9A-Fa-f',
  upper: 'A-Z',
  lower: 'a-z',
  space: '\\s',
  blank: ' \\t',
};

function fromPosix(source: string): string {
  return source
    .replace(/\[:(\w+):\]/g, (_all, name: string) => CLASSES[name] ?? '\\S ')
    .replace(/\\[<>]/g, '\\b')
    .replace(/\\[KAzZ]/g, '')
    .replace(/\\p\{?\w+\}?/g, '.');
}
