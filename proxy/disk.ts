import { readFileSync, statSync } from 'node:fs';
import { codeOf } from './errors';

const LARGEST_FILE = 16 * 2 ** 20;

/** A file's text; null if it is missing, undefined if it is huge, unreadable or no ordinary file. */
export function readFile(path: string): string | null | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LARGEST_FILE ? readFileSync(path, 'utf8') : undefined;
  } catch (error) {
    return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' ? null : undefined;
  }
}
