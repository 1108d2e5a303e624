// Reading a file that an agent names. It may be huge, a FIFO or a device.
import { closeSync, constants, openSync, readFileSync, statSync } from 'node:fs';
import { codeOf } from './errors';

const LARGEST_FILE = 16 * 2 ** 20;

/** The bytes, or the size of a file beyond `limit`; null if it is missing, undefined if unreadable or no ordinary file. */
export function readBytes(path: string, limit: number): Buffer | number | null | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return stats ? undefined : null;
    if (stats.size > limit) return stats.size;
    // Opening must not wait, even if a FIFO has just taken the file's place.
    const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      return readFileSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' ? null : undefined;
  }
}

/** A file's text; null if it is missing, undefined if the disk cannot tell. */
export function readFile(path: string): string | null | undefined {
  const content = readBytes(path, LARGEST_FILE);
  if (typeof content === 'number') return undefined;
  return content ? content.toString() : content;
}
