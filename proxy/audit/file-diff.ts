// What a record keeps of a change to a file.
import { closeSync, constants, openSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import { type StructuredPatchHunk, structuredPatch } from 'diff';
import { codeOf } from '../errors';
import type { FileChange } from '../policy/action';
import { redact, wholeCharacters } from './redact';
import type { FileDiff } from './schema';
import { changedKeys, isSecretFile } from './secret-files';

/** Larger files are not compared. */
const LARGEST_FILE = 4 * 2 ** 20;
/** Finding the shortest diff takes time that grows with the square of this, while the agent waits. */
const MOST_EDITS = 600;
const MOST_KEYS = 500;
const CONTEXT_LINES = 3;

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
  try {
    const realPath = realpathSync.native(file);
    const stats = statSync(realPath);
    if (!stats.isFile()) return { omitted: 'unknown' };
    if (stats.size > LARGEST_FILE) return { bytes: stats.size, omitted: 'capped' };
    // Opening must not wait, even if a FIFO has just taken the file's place.
    const descriptor = openSync(realPath, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      return { ...sideOf(readFileSync(descriptor)), realPath };
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' ? null : { omitted: 'unknown' };
  }
}

function isInside(folder: string, path: string | undefined): boolean {
  if (!path) return false;
  let realFolder = folder;
  try {
    realFolder = realpathSync.native(folder);
  } catch {
    // A folder that does not exist has no other name.
  }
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
  if ([change.path, change.to, realPath].some((each) => each && isSecretFile(each, [before, after]))) {
    const keys = next.omitted ? [] : changedKeys(before, after).slice(0, MOST_KEYS);
    return { ...diff, omitted: 'secret', keys: keys.map((key) => ({ ...key, name: redact(key.name) })) };
  }

  const [shownBefore, shownAfter] = [redact(before), redact(after)];
  if (shownBefore !== before || shownAfter !== after) diff.redacted = true;
  if (next.omitted) return { ...diff, omitted: 'unknown' };
  if (old?.omitted) return { ...diff, omitted: 'unknown', after: op === 'delete' ? undefined : cut(shownAfter, limit) };
  return { ...diff, ...compare(shownBefore, shownAfter, whole, limit) };
}

function compare(before: string, after: string, whole: boolean, limit: number): Partial<FileDiff> {
  const hunks = hunksOf(before, after);
  const count = (sign: string): number =>
    hunks.reduce((sum, { lines }) => sum + lines.filter((line) => line.startsWith(sign)).length, 0);
  const counts = { added: count('+'), removed: count('-') };
  if (whole && before.length <= limit && after.length <= limit) return { ...counts, before, after };
  // Where the whole content is too large, the patch still shows what was attempted.
  const { patch, isComplete } = patchOf(hunks, limit);
  return { ...counts, patch, omitted: isComplete && !whole ? undefined : 'capped' };
}

function cut(text: string, limit: number): string {
  return text.length <= limit
    ? text
    : `${text.slice(0, wholeCharacters(text, limit))}\n[… the rest is not recorded …]\n`;
}

function hunksOf(before: string, after: string): StructuredPatchHunk[] {
  if (before === after) return [];
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_EDITS };
  const shortest = before && after ? structuredPatch('', '', before, after, '', '', options) : undefined;
  return shortest?.hunks ?? [replacement(before, after)];
}

/** One hunk that replaces everything between the common start and the common end. */
function replacement(before: string, after: string): StructuredPatchHunk {
  const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const [old, next] = [linesOf(before), linesOf(after)];
  const most = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === next[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const signed = (sign: string, lines: string[]): string[] =>
    lines.flatMap((line) =>
      line.endsWith('\n') ? sign + line.slice(0, -1) : [sign + line, '\\ No newline at end of file'],
    );
  const [removed, added] = [old.slice(head, old.length - tail), next.slice(head, next.length - tail)];
  const above = old.slice(Math.max(0, head - CONTEXT_LINES), head);
  const below = old.slice(old.length - tail).slice(0, CONTEXT_LINES);
  const start = head - above.length + 1;
  return {
    oldStart: start,
    oldLines: above.length + removed.length + below.length,
    newStart: start,
    newLines: above.length + added.length + below.length,
    lines: [...signed(' ', above), ...signed('-', removed), ...signed('+', added), ...signed(' ', below)],
  };
}

/** A patch that is cut short is still well formed: each header counts the lines that were kept. */
function patchOf(hunks: StructuredPatchHunk[], limit: number): { patch: string; isComplete: boolean } {
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  let patch = '';
  for (const { oldStart, newStart, lines } of hunks) {
    let [body, oldLines, newLines, kept] = ['', 0, 0, 0];
    for (const line of lines) {
      if (patch.length + body.length + line.length > limit) break;
      body += `${line}\n`;
      if (line[0] === ' ' || line[0] === '-') oldLines++;
      if (line[0] === ' ' || line[0] === '+') newLines++;
      kept++;
    }
    if (kept > 0) patch += `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@\n${body}`;
    if (kept < lines.length) return { patch, isComplete: false };
  }
  return { patch, isComplete: true };
}
