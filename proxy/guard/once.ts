// "Allow once" holds across every proxy on the machine: whoever creates the exception's marker file has it.
import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../errors';
import { privateFolder } from '../home';
import { stableId } from '../identity';
import type { Exception } from '../policy/schema';

function markerOf(folder: string, { id = '' }: Exception): string {
  return join(folder, 'spent', stableId(id));
}

export function isSpent(folder: string, exception: Exception): boolean {
  return existsSync(markerOf(folder, exception));
}

/** False if another process spent it first. */
export function spend(folder: string, exception: Exception): boolean {
  const marker = markerOf(folder, exception);
  privateFolder(dirname(marker));
  try {
    writeFileSync(marker, '', { flag: 'wx' });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}
