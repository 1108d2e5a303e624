// The files that an agent reads in order to call the guard. The judge lets nothing write to a folder of this name.
import { lstatSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../errors';
import { LAUNCH_FOLDER_PREFIX } from '../policy/places';

let folder: string | undefined;

export function writeLaunchFile(name: string, content: string): string {
  if (folder === undefined) {
    const made = mkdtempSync(join(tmpdir(), `${LAUNCH_FOLDER_PREFIX}${process.pid}-`));
    process.once('exit', () => rmSync(made, { recursive: true, force: true }));
    folder = made;
    setImmediate(sweep);
  }
  const file = join(folder, name);
  writeFileSync(file, content, { mode: 0o400 });
  return file;
}

/** Removes the folders of proxies that were killed before they could. */
function sweep(): void {
  for (const name of readdirSync(tmpdir())) {
    const pid = name.startsWith(LAUNCH_FOLDER_PREFIX)
      ? Number.parseInt(name.slice(LAUNCH_FOLDER_PREFIX.length), 10)
      : 0;
    if (!(pid > 0) || isAlive(pid)) continue;
    const path = join(tmpdir(), name);
    const owner = lstatSync(path, { throwIfNoEntry: false })?.uid;
    if (owner === (process.getuid?.() ?? owner)) rmSync(path, { recursive: true, force: true });
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}
