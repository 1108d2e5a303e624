import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { SQL } from 'drizzle-orm';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { SQLiteSyncDialect } from 'drizzle-orm/sqlite-core';
import { codeOf, messageOf, UserError } from '../proxy/errors';
import { privateFolder } from '../proxy/home';
import { Changes } from './changes';

export const DATABASE_FILE = 'acp-guard.db';

export interface Db extends BetterSQLite3Database, Disposable {
  $client: Sqlite.Database;
  changes: Changes;
  /** Pending while another thread of this process writes. A write just after it does not block this thread. */
  free: Promise<void>;
  /** Throws if the file has been deleted or replaced: SQLite would go on writing to one that nobody can open. */
  checkInPlace(): void;
}

const readMigrations = () => readMigrationFiles({ migrationsFolder: join(import.meta.dirname, 'migrations') });

/** A database's version is the number of migrations applied to it. */
export function checkVersion(client: Sqlite.Database, file: string, known: number = readMigrations().length): number {
  const version = client.pragma('user_version', { simple: true }) as number;
  if (version <= known) return version;
  throw new UserError(`${file} was written by a newer version of acp-guard, and was left as it is. Upgrade acp-guard.`);
}

function migrate(client: Sqlite.Database, file: string): void {
  const migrations = readMigrations();
  const version = (): number => checkVersion(client, file, migrations.length);
  const isCurrent = version() === migrations.length;
  client.pragma('journal_mode = WAL');
  if (isCurrent) return;
  // The version is read again under the write lock, as two processes may start at once.
  client
    .transaction(() => {
      for (const step of migrations.slice(version()).flatMap(({ sql }) => sql)) client.exec(step);
      client.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}

/** A bare connection, without migrations. */
export function connect(file: string, options?: Sqlite.Options): Sqlite.Database & Disposable {
  try {
    const client = new Sqlite(file, options);
    return Object.assign(client, { [Symbol.dispose]: () => void client.close() });
  } catch (error) {
    if (codeOf(error) !== 'ERR_DLOPEN_FAILED') throw new UserError(`Cannot open ${file}: ${messageOf(error)}.`);
    throw new UserError(
      `SQLite does not load in Node ${process.version}: acp-guard was probably installed with another version. ` +
        'Install it again with this one (in a clone: npm rebuild better-sqlite3).',
    );
  }
}

/** Opens the data folder's database, making or migrating it if need be. */
export function openDatabase(folder: string): Db {
  const file = join(privateFolder(folder), DATABASE_FILE);
  // Made here so that it is private even outside its folder. SQLite gives its other files the same mode.
  if (!existsSync(file)) writeFileSync(file, '', { mode: 0o600, flag: 'a' });
  const client = connect(file, { timeout: 30_000 });
  try {
    migrate(client, file);
  } catch (error) {
    client.close();
    if (!codeOf(error)?.startsWith('SQLITE_')) throw error;
    throw new UserError(`Cannot open ${file}: ${messageOf(error)}.`);
  }
  // A proxy deletes its journal once it is acknowledged, so a commit must outlive a power cut.
  client.pragma('synchronous = FULL');
  client.pragma('cache_size = -32000');
  client.pragma('wal_autocheckpoint = 8000');
  client.pragma('journal_size_limit = 67108864');
  client.pragma('temp_store = MEMORY');
  const identity = (): bigint | undefined => statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;
  const opened = identity();
  return Object.assign(drizzle(client), {
    changes: new Changes(folder),
    free: Promise.resolve(),
    checkInPlace(): void {
      if (identity() !== opened)
        throw Object.assign(new UserError(`${file} was deleted or replaced`), { code: 'ENOENT' });
    },
    [Symbol.dispose]: client[Symbol.dispose],
  });
}

/** Runs `work` as one write transaction. It takes the lock first, so it waits for another process and does not fail. */
export function transaction<Result>(db: Db, work: () => Result): Result {
  db.checkInPlace();
  return db.$client.transaction(work).immediate();
}

/** Makes something once for each database, such as prepared statements. */
export function perDatabase<Made>(make: (db: Db) => Made): (db: Db) => Made {
  const made = new WeakMap<Db, Made>();
  return (db) => {
    if (!made.has(db)) made.set(db, make(db));
    return made.get(db) as Made;
  };
}

const dialect = new SQLiteSyncDialect();

/** A query's rows as arrays, one at a time, which Drizzle cannot do. Leaving the loop ends the query. */
export function iterate<Row extends unknown[]>(db: Db, query: SQL): Iterable<Row> {
  const { sql, params } = dialect.sqlToQuery(query);
  return db.$client.prepare<unknown[], Row>(sql).raw().iterate(params);
}
