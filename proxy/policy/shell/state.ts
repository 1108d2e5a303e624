// What the shell knows at one point of a command. Branches make several states, and each is judged.
import { UNKNOWN } from './marks';

export interface State {
  cwd: string;
  /** Arrays have several values. Positional parameters are the array `@`. */
  variables: ReadonlyMap<string, string[]>;
  /** The other machine, container or device that this runs on, where the local disk and environment say nothing. */
  remote?: string;
  /** What git has stashed or committed so far. */
  saved?: 'edits' | 'all';
  /** Everything has been staged, so that a commit will hold it. */
  addedAll?: boolean;
  /** Branches that have been merged, pushed or tagged so far. */
  kept?: string[];
  /** For a branch that has been renamed so far, the name that git knows it by now. */
  renamed?: ReadonlyMap<string, string>;
  /** A file that a test has found missing on the way here, so that writing it overwrites nothing. */
  absent?: string;
}

/** What a command prints. Working it out may take a look at the disk, so it waits until something reads it. */
export type Stream = () => string;

export interface Outcome {
  ok: State[];
  failed: State[];
  output: Stream;
}

export const silence: Stream = () => '';

/** The command is past a stated limit. */
export class TooComplex extends Error {}

const MAX_STATES = 16;
const MAX_VARIABLES = 2000;
const MAX_TEXT = 4 * 2 ** 20;

export function bounded(text: string): string {
  if (text.length > MAX_TEXT) throw new TooComplex('expands to more than 4 MiB');
  return text;
}

export function concatenate(streams: Stream[]): Stream {
  if (streams.length === 1 && streams[0]) return streams[0];
  let text: string | undefined;
  return () => {
    text ??= streams.reduce((sofar, stream) => bounded(sofar + stream()), '');
    return text;
  };
}

/** What one of several branches prints: the distinct texts, each on lines of its own. */
export function anyOf(streams: Stream[]): Stream {
  if (streams.length === 1 && streams[0]) return streams[0];
  return () => {
    const texts = new Set(streams.map((stream) => stream().trimEnd()).filter(Boolean));
    return [...texts].reduce((sofar, text) => bounded(`${sofar}${text}\n`), '');
  };
}

export function assign(state: State, name: string, values: string[]): State {
  if (state.variables.size > MAX_VARIABLES) throw new TooComplex(`sets more than ${MAX_VARIABLES} variables`);
  return { ...state, variables: new Map(state.variables).set(name, values) };
}

/** The distinct states. Too many become one, in which whatever differs is unknown. */
export function union(one: State[], other: State[] = []): State[] {
  // Nearly always there is one state, and it has not changed.
  if (one.length === 1 && other.every((state) => state === one[0])) return one;
  const states = [...new Set([...one, ...other])];
  const [first] = states;
  if (!first || states.length <= MAX_STATES) return states;
  const agree = (of: (state: State) => unknown): boolean => states.every((state) => of(state) === of(first));
  const names = new Set(states.flatMap(({ variables }) => [...variables.keys()]));
  const variables = new Map(
    [...names].map((name) => [
      name,
      (agree((state) => state.variables.get(name)) && first.variables.get(name)) || [UNKNOWN],
    ]),
  );
  return [{ cwd: agree(({ cwd }) => cwd) ? first.cwd : `/${UNKNOWN}`, variables, remote: first.remote }];
}
