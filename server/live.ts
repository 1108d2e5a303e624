import { setTimeout } from 'node:timers/promises';
import type { Topic } from '../db/changes';
import type { Db } from '../db/database';

const PAUSE_MS = 50;

/**
 * The topics that changed since the last yield: none at first, then at once after a quiet time, and at most one
 * yield a pause in a flood. Nothing queues up behind a slow reader, and nothing runs while nothing changes.
 */
export async function* changedTopics(db: Db, signal: AbortSignal | undefined): AsyncGenerator<Topic[]> {
  const changed = new Set<Topic>();
  let wake = (): void => {};
  const onChange = (topic: Topic): void => {
    changed.add(topic);
    wake();
  };
  db.changes.on('change', onChange);
  signal?.addEventListener('abort', () => wake());
  try {
    while (!signal?.aborted) {
      const topics = [...changed];
      changed.clear();
      yield topics;
      await setTimeout(PAUSE_MS);
      if (changed.size === 0 && !signal?.aborted)
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
    }
  } finally {
    db.changes.off('change', onChange);
  }
}
