// The data folder: where it is, and how files in it are written.
import { chmodSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { codeOf } from './errors';

export function dataFolder(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.ACP_GUARD_HOME || join(homedir(), '.acp-guard'));
}

/** Makes sure that the folder exists and that only its owner can enter it. */
export function privateFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  return folder;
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
