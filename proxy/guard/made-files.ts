import { lstatSync } from 'node:fs';
import type { Judgement } from '../policy/action';

function fingerprint(path: string): string | undefined {
  try {
    const stats = lstatSync(path, { bigint: true });
    return stats.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeNs}` : undefined;
  } catch {
    return undefined;
  }
}

/** The files that the agent made in a session, and how it left them. Deleting those loses nobody's work. */
export class MadeFiles {
  private readonly left = new Map<string, string>();
  /** Files that an allowed action is about to make or change. */
  private readonly expected = new Set<string>();

  /** An action has been let through. */
  expect({ creates, effects }: Judgement): void {
    // A file that is moved stays its maker's, and the effects do not say which lands where.
    if (effects.some(({ verb, target }) => verb === 'moves' && !this.has(target))) {
      for (const { target } of effects) this.expected.delete(target);
      return;
    }
    const changed = effects.map(({ target }) => target).filter((path) => this.has(path));
    for (const path of [...creates, ...changed]) this.expected.add(path);
  }

  /** Notes how the expected files look, now that an action has ended. After the `last`, none is awaited. */
  settle(last: boolean = false): void {
    for (const path of this.expected) if (this.note(path) || last) this.expected.delete(path);
  }

  has(path: string): boolean {
    if (this.expected.has(path)) return this.note(path);
    return this.left.has(path) && this.left.get(path) === fingerprint(path);
  }

  /** Takes the file as it is now, and says whether it is there. */
  private note(path: string): boolean {
    const now = fingerprint(path);
    if (now !== undefined) this.left.set(path, now);
    return now !== undefined;
  }
}
