// The data folder: where it is, and how files in it are written.

import { chmodSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { codeOf, messageOf, UserError } from './errors';
import { expandHome } from './policy/paths';

/** The mark of a folder such as /tmp, which closing would break for everyone else. */
const STICKY = 0o1000;
const CAUSES: Record<string, string> = {
  EEXIST: 'it is a file',
  ENOTDIR: 'a part of that path is a file',
  EACCES: 'you may not write there',
  EPERM: 'it belongs to another user',
  EROFS: 'its disk is read-only',
  ENOSPC: 'its disk is full',
};

export function dataFolder(env: NodeJS.ProcessEnv = process.env): string {
  // No shell has seen the environment in an IDE's entry.
  return resolve(expandHome(env.ACP_GUARD_HOME || '~/.acp-guard', homedir()));
}

/** Makes sure that the folder exists and that only its owner can enter it. */
export function privateFolder(folder: string): string {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (statSync(folder).mode & STICKY) throw new Error('it is shared with other users');
    chmodSync(folder, 0o700);
    return folder;
  } catch (error) {
    const cause = CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
    throw new UserError(`Cannot keep acp-guard's data in ${folder}: ${cause}. ACP_GUARD_HOME chooses another folder.`);
  }
}

/** The file's text without a byte order mark, or undefined if there is no such file. */
export function readIfPresent(file: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Readers see the old content or the new, never a part. */
export function writeAtomically(file: string, content: string, mode: number = 0o600): void {
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, content, { mode, flush: true });
  renameSync(draft, file);
}
