import type { Exception, Policy } from './schema';
import type { World } from './world';

/** Where, and under which policy, an action is judged. */
export interface Scope {
  policy: Policy;
  /** The session's folder. Relative paths start here. */
  cwd: string;
  /** From `rootsOf`. */
  roots: string[];
  context: 'user' | 'root';
  world: World;
  /** Whether the agent made this file in this session and nobody changed it since. Paths are as in `creates`. */
  madeByAgent?(path: string): boolean;
  /** Whether an exception for one use has had it. */
  isSpent?(exception: Exception): boolean;
  /** How long one judgement may look at the disk and git before it gives up and asks. */
  lookMs?: number;
}
