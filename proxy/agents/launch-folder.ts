// The files that an agent reads in order to call the guard. The judge lets nothing write to a folder of this name.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeOwnFolder } from '../own-folder';
import { LAUNCH_FOLDER_PREFIX } from '../policy/places';

let folder: string | undefined;

export function writeLaunchFile(name: string, content: string): string {
  folder ??= makeOwnFolder(LAUNCH_FOLDER_PREFIX);
  const file = join(folder, name);
  writeFileSync(file, content, { mode: 0o400 });
  return file;
}
