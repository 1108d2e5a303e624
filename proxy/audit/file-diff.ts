// What a record keeps of a change to a file.
import { realpathSync } from 'node:fs';
import { sep } from 'node:path';
import { readBytes } from '../disk';
import { attempt } from '../errors';
import type { FileChange } from '../policy/action';
import { isSecretFile } from '../policy/secrets';
import { changedPart, hunksOf, patchOf } from './patch';
import { redact, redactPart, redactWithin } from './redact';
import type { FileDiff } from './schema';
import { changedKeys } from './secret-files';

/** Larger files are not compared. */
const LARGEST_FILE = 4 * 2 ** 20;
const MOST_KEYS = 500;

/** One side of a change: its text, or why there is none to show. */
interface Side {
  text?: string;
  bytes?: number;
  omitted?: FileDiff['omitted'];
  /** Where the path leads, if it was read from the disk. */
  realPath?: string;
}

export interface DiffOptions {
  /** The file's absolute path, if the disk may be consulted. */
  file?: string;
  /** Nothing inside this folder is recorded. */
  dataFolder?: string;
  /** Keep both sides whole, as evidence of a write that did not happen. */
  whole: boolean;
  /** The most characters to keep of each side, or of the patch. */
  limit: number;
}

function sideOf(content: string | Buffer): Side {
  const bytes = Buffer.byteLength(content);
  if (bytes > LARGEST_FILE) return { bytes, omitted: 'capped' };
  const text = content.toString();
  return text.includes('\0') ? { bytes, omitted: 'binary' } : { bytes, text };
}

/** Null if there is no such file. */
function readSide(file: string): Side | null {
  const content = readBytes(file, LARGEST_FILE);
  if (content === null) return null;
  if (content === undefined) return { omitted: 'unknown' };
  if (typeof content === 'number') return { bytes: content, omitted: 'capped' };
  return { ...sideOf(content), realPath: attempt(() => realpathSync.native(file)) };
}

function isInside(folder: string, path: string | undefined): boolean {
  if (!path) return false;
  const realFolder = attempt(() => realpathSync.native(folder)) ?? folder;
  return [folder, realFolder].some((each) => path.toLowerCase().startsWith(each.toLowerCase() + sep));
}

export function diffOf(change: FileChange, { file, dataFolder, whole, limit }: DiffOptions): FileDiff {
  const path = redact(change.path.slice(0, 4096));
  const to = change.to && redact(change.to.slice(0, 4096));
  if (change.op === 'move' && change.after === undefined) return { op: 'move', path, to };

  const onDisk: Side | null = file ? readSide(file) : { omitted: 'unknown' };
  const given = typeof change.before === 'string' ? sideOf(change.before) : change.before;
  const old = given === undefined ? onDisk : given;
  const next: Side =
    change.op === 'delete' ? { text: '' } : change.after === undefined ? { omitted: 'unknown' } : sideOf(change.after);
  const op = change.op === 'write' ? (old ? 'modify' : 'create') : change.op;
  const diff: FileDiff = { op, path, to, bytesBefore: old?.bytes, bytesAfter: next.bytes };

  const realPath = onDisk?.realPath;
  if (dataFolder && [file, realPath].some((each) => isInside(dataFolder, each))) return { op, path, omitted: 'secret' };
  const unreadable = [old?.omitted, next.omitted].find((reason) => reason && reason !== 'unknown');
  if (unreadable) return { ...diff, omitted: unreadable };

  const [before, after] = [old?.text ?? '', next.text ?? ''];
  const isSecret = (name?: string): boolean =>
    name !== undefined && [before, after].some((text) => isSecretFile(name, text));
  if ([...new Set([file ?? change.path, change.to, realPath])].some(isSecret)) {
    const keys = next.omitted ? [] : changedKeys(before, after).slice(0, MOST_KEYS);
    return { ...diff, omitted: 'secret', keys: keys.map((key) => ({ ...key, name: redact(key.name) })) };
  }

  if (next.omitted || (old?.omitted && op === 'delete')) return { ...diff, omitted: 'unknown' };
  if (old?.omitted) return { ...diff, omitted: 'unknown', after: redactWithin(after, limit) };
  return { ...diff, ...compare(before, after, whole, limit) };
}

function compare(before: string, after: string, whole: boolean, limit: number): Partial<FileDiff> {
  const isKeptWhole = whole && before.length <= limit && after.length <= limit;
  const { head, tail, linesAbove } = isKeptWhole ? { head: 0, tail: 0, linesAbove: 0 } : changedPart(before, after);
  const shown = (text: string): string => redactPart(text, head, text.length - tail);
  const [old, next] = [shown(before), shown(after)];
  const isExact = old === before.slice(head, before.length - tail) && next === after.slice(head, after.length - tail);
  const hunks = hunksOf(old, next);
  const count = (sign: string): number =>
    hunks.reduce((sum, { lines }) => sum + lines.filter((line) => line.startsWith(sign)).length, 0);
  const facts = { added: count('+'), removed: count('-'), redacted: !isExact || undefined };
  if (isKeptWhole) return { ...facts, before: old, after: next };
  // Where the whole content is too large, the patch still shows what was attempted.
  const { patch, isComplete } = patchOf(hunks, linesAbove, limit);
  return { ...facts, patch, omitted: isComplete && !whole ? undefined : 'capped' };
}
