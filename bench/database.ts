// Generated databases, kept in .cache/ between suites and runs, since a million events take over a minute to store.
import { createHash } from 'node:crypto';
import { constants, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DATABASE_FILE, openDatabase } from '../db/database';
import { storeRecords } from '../db/queries/store';
import { REPOSITORY } from '../e2e/support/scratch';
import { batches, generateRecords } from './records';

/** Changes with the code that makes a database, and daily, since searches count back from now. */
function version(): string {
  const hash = createHash('sha256').update(new Date().toDateString());
  hash.update(readFileSync(join(import.meta.dirname, 'records.ts')));
  const sources = readdirSync(join(REPOSITORY, 'db'), { recursive: true, encoding: 'utf8' });
  for (const file of sources.filter((name) => /\.(ts|sql)$/.test(name)).sort())
    hash.update(readFileSync(join(REPOSITORY, 'db', file)));
  return hash.digest('hex').slice(0, 16);
}

/** Puts a database with this many generated events into a data folder. */
export function provideDatabase(folder: string, events: number): void {
  const cache = join(REPOSITORY, '.cache/bench', String(events));
  const file = join(cache, `${version()}.db`);
  if (!existsSync(file)) {
    rmSync(cache, { recursive: true, force: true });
    {
      using db = openDatabase(cache);
      for (const batch of batches(generateRecords({ events }), 10_000)) storeRecords(db, batch);
      db.$client.pragma('wal_checkpoint(truncate)');
    }
    // Named last, so that an interrupted run leaves nothing that looks whole.
    renameSync(join(cache, DATABASE_FILE), file);
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  copyFileSync(file, join(folder, DATABASE_FILE), constants.COPYFILE_FICLONE);
}
