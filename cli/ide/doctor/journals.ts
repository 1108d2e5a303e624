import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { journalFolder, SEGMENT_NAME } from '../../../proxy/audit/journal';

/** The journal files in a data folder, oldest first. */
export function segmentsIn(dataFolder: string): string[] {
  const folder = journalFolder(dataFolder);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => SEGMENT_NAME.test(name))
    .sort()
    .map((name) => join(folder, name));
}
