// Delivers what lies after a cursor in the database. The cursor moves only after a delivery, so an outage loses nothing.
import { setTimeout } from 'node:timers/promises';
import type { Db } from '../../db/database';
import { type CursorName, readCursor, saveCursor } from '../../db/queries/cursors';
import { messageOf } from '../../proxy/errors';
import type { App } from '../context';
import { changedTopics } from '../live';

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 30_000;

export interface Sink {
  /** Where a new export begins. */
  start(db: Db): number;
  /** Sends some of what follows the cursor, and returns the next cursor: the same one if nothing follows. */
  deliver(db: Db, cursor: number): Promise<number>;
}

export interface ExportState {
  /** Without the rest of the address, which for a webhook is a secret. */
  host: string;
  lastSuccess?: number;
  fault?: string;
}

/** Keeps `state` up to date, and ends when the server stops. */
export async function follow({ db, stopping }: App, name: CursorName, sink: Sink, state: ExportState): Promise<void> {
  const saved = readCursor(db, name);
  let cursor = saved ?? sink.start(db);
  if (saved === undefined) saveCursor(db, name, cursor);

  function setFault(fault: string | undefined): void {
    if (fault === state.fault) return;
    state.fault = fault;
    console.error(
      `acp-guard: export to ${state.host} ${fault ? `fails, and will be retried: ${fault}` : 'works again.'}`,
    );
    db.changes.announce('proxies');
  }

  for await (const _ of changedTopics(db, stopping)) {
    for (let pause = FIRST_RETRY_MS; !stopping.aborted; ) {
      try {
        const next = await sink.deliver(db, cursor);
        if (next === cursor) break;
        cursor = next;
        // A cursor that is not saved only repeats a delivery after a restart.
        db.free.then(() => saveCursor(db, name, next)).catch(() => {});
        state.lastSuccess = Date.now();
        setFault(undefined);
        pause = FIRST_RETRY_MS;
        await setTimeout(0);
      } catch (error) {
        if (stopping.aborted) return;
        setFault(messageOf((error as Error).cause ?? error) || 'no answer');
        await setTimeout(pause, undefined, { signal: stopping }).catch(() => {});
        pause = Math.min(pause * 2, LAST_RETRY_MS);
      }
    }
  }
}
