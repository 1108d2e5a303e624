// Two harmless commands through the guard that the IDE starts: one must be stored, the other refused.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openDatabase } from '../../../db/database';
import { hasRecentSummary } from '../../../db/queries/imports';
import { destinationOf } from '../../../proxy/audit/destination';
import { listSegments } from '../../../proxy/audit/segments';
import { readIfPresent } from '../../../proxy/home';
import { newId } from '../../../proxy/identity';
import { storeJournals } from '../../../server/ingest/journals';
import { dataFolderOf, Trial } from './entries';
import { fault, ok, type Result } from './finding';
import { type LaunchOptions, launch } from './launch';

const REFUSED = 126;
const ARRIVAL_MS = 10_000;
const POLL_MS = 50;

async function exec(
  guard: string[],
  command: string[],
  options: LaunchOptions,
): Promise<{ status: number; stderr: string }> {
  await using launched = await launch([...guard, 'exec', '--', ...command], options);
  return await launched.ended();
}

async function soon(happened: () => boolean): Promise<boolean> {
  for (const end = Date.now() + ARRIVAL_MS; Date.now() < end; await sleep(POLL_MS)) if (happened()) return true;
  return happened();
}

async function follow(command: string, folder: string, since: number): Promise<Result> {
  const destination = destinationOf(folder);
  const place = destination?.url ?? 'the database';
  using db = destination?.team ? undefined : openDatabase(folder);
  if (db && !destination) await storeJournals(db, folder);
  // A proxy's token cannot read events, but a journal is removed only when the server has committed it.
  const isSent = (): boolean => !listSegments(folder).some(({ file }) => readIfPresent(file)?.includes(command));
  if (await soon(db ? () => hasRecentSummary(db, command, since) : isSent)) {
    return ok(`A harmless command passed, and ${place} stored it.`);
  }
  return fault(
    `A harmless command passed, but ${place} did not store it.`,
    db
      ? "Check the disk's free space, and restart the server if one runs."
      : `If the server is up, your token may be revoked: run acp-guard enroll ${place}.`,
  );
}

export async function sendCanaries(guard: string[], env: Record<string, string>, timeoutMs: number): Promise<Result[]> {
  const folder = dataFolderOf(env);
  const since = Date.now();
  const words = ['echo', `acp-guard-canary-${newId()}`];
  const passed = await exec(guard, words, { cwd: tmpdir(), env, timeoutMs });
  if (passed.status !== 0) throw new Error(`A harmless command ended with status ${passed.status}. ${passed.stderr}`);

  // No preset lets anything read the data folder. The file does not exist, and the refusal is recorded nowhere else.
  using trial = new Trial(folder);
  const { status } = await exec(guard, ['cat', join(trial.data, 'canary').replaceAll('\\', '/')], {
    cwd: trial.project,
    env: { ...env, ACP_GUARD_HOME: trial.data },
    timeoutMs,
  });
  return [
    await follow(words.join(' '), folder, since),
    status === REFUSED
      ? ok('A forbidden read was refused.')
      : fault('A forbidden read was not refused.', 'Install acp-guard again, and run acp-guard setup.'),
  ];
}
