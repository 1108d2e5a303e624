// The journals in a data folder, as a reader sees them.
import { readdirSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../errors';
import { isRunning } from '../identity';
import { journalFolder, SEGMENT_NAME, startOf } from './journal';

const CLOCK_SLACK_MS = 60_000;

export interface Segment {
  file: string;
  /** Stays the same when the file is renamed. */
  key: string;
  journal: string;
  /** Its journal is still being written, was closed, or was left open by a proxy that died. */
  state: 'live' | 'closed' | 'abandoned';
  isLast: boolean;
}

/** Nothing more will be appended to it. */
export const isFinished = ({ state, isLast }: Segment): boolean => state !== 'live' || !isLast;

export const sizeOf = ({ file }: Segment): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
    throw error;
  }
}

/** After a restart of the machine, another process may have the id. */
function isWriting(journal: string, pid: number): boolean {
  return isRunning(pid) && startOf(journal) > Date.now() - uptime() * 1000 - CLOCK_SLACK_MS;
}

/** Oldest first. */
export function listSegments(dataFolder: string): Segment[] {
  const folder = journalFolder(dataFolder);
  const states = new Map<string, Segment['state']>();
  const segments: Segment[] = [];
  for (const name of namesIn(folder).reverse()) {
    const [, journal, number, pid] = SEGMENT_NAME.exec(name) ?? [];
    if (!journal) continue;
    const known = states.get(journal);
    const state = known ?? (pid ? (isWriting(journal, Number(pid)) ? 'live' : 'abandoned') : 'closed');
    states.set(journal, state);
    segments.push({ file: join(folder, name), key: `${journal}.${number}`, journal, state, isLast: !known });
  }
  return segments.reverse();
}
