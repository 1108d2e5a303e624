// Failures in a row are counted in the data folder, because each `exec` is a new process. The count only
// saves time, so trouble with its file changes no verdict.
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { attempt } from '../errors';
import { privateFolder, readIfPresent, writeAtomically } from '../home';
import { stableId } from '../identity';
import { parseJson } from './json';
import type { Connection, Rating } from './rate';

const FAILURES_BEFORE_PAUSE = 3;
const FIRST_PAUSE_MS = 15_000;
const LONGEST_PAUSE_MS = 300_000;

const Outage = z.object({ failures: z.int(), error: z.string(), at: z.number(), pauseMs: z.number() });

/** Asks, unless the service has been failing. Another key, model, address or deadline gets a fresh start. */
export async function withBackOff(folder: string, connection: Connection, ask: () => Promise<Rating>): Promise<Rating> {
  const file = join(folder, 'advisor-outages', `${stableId(connection)}.json`);
  const read = (): z.infer<typeof Outage> | undefined => attempt(() => parseJson(Outage, readIfPresent(file)));

  const before = read();
  // The distance, so that a clock that was set back cannot prolong the pause.
  if (before && Math.abs(Date.now() - before.at) < before.pauseMs) {
    return { status: 'failed', error: `${before.error} Paused after ${before.failures} failures in a row.` };
  }

  const rating = await ask();
  // Without a latency nothing was sent, so nothing was learned of the service.
  if (rating.latencyMs === undefined) return rating;
  const outage = read();
  if (rating.status !== 'failed') {
    if (outage) attempt(() => rmSync(file));
    return rating;
  }

  const failures = (outage?.failures ?? 0) + 1;
  const doubled = FIRST_PAUSE_MS * 2 ** (failures - FAILURES_BEFORE_PAUSE);
  const pauseMs =
    failures < FAILURES_BEFORE_PAUSE ? 0 : Math.min(Math.max(doubled, rating.retryAfterMs ?? 0), LONGEST_PAUSE_MS);
  attempt(() => {
    privateFolder(dirname(file));
    writeAtomically(file, JSON.stringify({ failures, error: rating.error, at: Date.now(), pauseMs }));
  });
  return rating;
}
