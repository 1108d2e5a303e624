import { lstatSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, UserError } from './errors';
import { isRunning } from './identity';

/** Makes a temp folder that lasts as long as this process. */
export function makeOwnFolder(prefix: string): string {
  try {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), `${prefix}${process.pid}-`)));
    process.once('exit', () => remove(folder));
    setImmediate(sweep, prefix);
    return folder;
  } catch (error) {
    throw new UserError(`Cannot make a folder in ${tmpdir()} (${messageOf(error)}). TMPDIR chooses another place.`);
  }
}

/** Removes the folders of processes that were killed before they could. */
function sweep(prefix: string): void {
  for (const name of readdirSync(tmpdir())) {
    const pid = name.startsWith(prefix) ? Number.parseInt(name.slice(prefix.length), 10) : 0;
    if (!(pid > 0) || isRunning(pid)) continue;
    const path = join(tmpdir(), name);
    const owner = lstatSync(path, { throwIfNoEntry: false })?.uid;
    if (owner === (process.getuid?.() ?? owner)) remove(path);
  }
}

function remove(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // Tools leave read-only folders behind. The system clears its temp folder in time.
  }
}
