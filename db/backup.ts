// A backup is one SQLite file: the database, with the policy file in a table of its own.
import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { codeOf, messageOf, UserError } from '../proxy/errors';
import { privateFolder, readIfPresent, writeAtomically } from '../proxy/home';
import { POLICY_FILE } from '../proxy/policy/file';
import { checkVersion, connect, DATABASE_FILE, openDatabase } from './database';

/** Copies one consistent state, while others go on writing. `finish` works on the copy before it gets its name. */
function copy(source: Sqlite.Database, target: string, finish: (copy: Sqlite.Database) => void): void {
  const draft = `${target}.${process.pid}.tmp`;
  writeFileSync(draft, '', { mode: 0o600 });
  try {
    source.prepare('vacuum into ?').run(draft);
    using client = connect(draft);
    finish(client);
    client.close();
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

function explained<Result>(failure: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw codeOf(error) ? new UserError(`${failure}: ${messageOf(error)}.`) : error;
  }
}

export function backUp(folder: string, file: string): void {
  if (!existsSync(join(folder, DATABASE_FILE))) throw new UserError(`There is no database in ${folder} to back up.`);
  if (existsSync(file)) throw new UserError(`${file} exists already. Choose another name.`);
  if (!existsSync(dirname(file))) throw new UserError(`There is no folder ${dirname(file)}.`);
  using db = openDatabase(folder);
  explained(`Cannot write ${file}`, () =>
    copy(db.$client, file, (backup) => {
      backup.exec('create table policy_file (text text)');
      backup.prepare('insert into policy_file values (?)').run(readIfPresent(join(folder, POLICY_FILE)) ?? null);
    }),
  );
}

/** No server may be running. What it replaces is kept; it returns the folder that holds that, if there was any. */
export function restore(folder: string, file: string): string | undefined {
  if (!existsSync(file)) throw new UserError(`There is no file ${file}.`);
  const kept = join(folder, `before-restore-${Date.now()}`);
  explained(`Cannot restore ${file}`, () => {
    using backup = connect(file, { readonly: true });
    checkVersion(backup, file);
    if (backup.pragma('quick_check', { simple: true }) !== 'ok') throw new UserError(`${file} is damaged.`);
    if (!backup.prepare("select 1 from sqlite_schema where name = 'policy_file'").get()) {
      throw new UserError(`${file} was not made by "acp-guard backup".`);
    }
    const policy = backup.prepare<[], string | null>('select text from policy_file').pluck().get();
    copy(backup, join(privateFolder(folder), DATABASE_FILE), (restored) => {
      restored.exec('drop table policy_file');
      for (const name of [DATABASE_FILE, `${DATABASE_FILE}-wal`, `${DATABASE_FILE}-shm`, POLICY_FILE]) {
        if (existsSync(join(folder, name))) renameSync(join(folder, name), join(privateFolder(kept), name));
      }
    });
    if (policy) writeAtomically(join(folder, POLICY_FILE), policy);
  });
  return existsSync(kept) ? kept : undefined;
}
