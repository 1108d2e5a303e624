import {
  FILE_HEADERS_ONLY,
  formatPatch,
  parsePatch,
  type StructuredPatch,
  type StructuredPatchHunk,
  structuredPatch,
} from 'diff';
import { REDACTED } from '../../proxy/audit/redact';
import type { FileDiff } from '../../proxy/audit/schema';
import { pathInside } from '../_ui/format';

/** The shortest diff takes time that grows with the square of this. Past it, the file counts as rewritten. */
const MOST_EDITS = 2000;

export function hunksOf({ before, after, patch }: Pick<FileDiff, 'before' | 'after' | 'patch'>): StructuredPatchHunk[] {
  if (patch) return parsePatch(patch)[0]?.hunks ?? [];
  const [old, next] = [before ?? '', after ?? ''];
  const shortest = structuredPatch('', '', old, next, '', '', { context: 3, maxEditLength: MOST_EDITS });
  if (shortest) return shortest.hunks;
  const [removed] = structuredPatch('', '', old, '').hunks;
  const [added] = structuredPatch('', '', '', next).hunks;
  const lines = [...(removed?.lines ?? []), ...(added?.lines ?? [])];
  return [{ oldStart: 1, oldLines: removed?.oldLines ?? 0, newStart: 1, newLines: added?.newLines ?? 0, lines }];
}

/** From the project, or from the root of the disk for a file outside it. */
const nameOf = (path: string, project?: string | null): string =>
  (pathInside(path, project) ?? path)
    .replace(/^([a-z]:)?[\\/]+/i, '')
    .replaceAll(/^[a-z]:\\/i.test(path) ? '\\' : '/', '/');

function filePatch(change: FileDiff, project?: string | null): StructuredPatch | undefined {
  if (change.omitted) return undefined;
  const hunks = hunksOf(change);
  // Applying it would put the marker where the secret was.
  if (change.redacted && hunks.some(({ lines }) => lines.some((line) => line.includes(REDACTED)))) return undefined;
  const [isCreate, isDelete, isRename] = [change.op === 'create', change.op === 'delete', change.op === 'move'];
  return {
    oldFileName: isCreate ? '/dev/null' : `a/${nameOf(change.path, project)}`,
    newFileName: isDelete ? '/dev/null' : `b/${nameOf(change.to ?? change.path, project)}`,
    oldHeader: undefined,
    newHeader: undefined,
    hunks,
    isCreate,
    isDelete,
    isRename,
  };
}

/** A patch for `git apply` in the project, and how many files it leaves out because their content is not all recorded. */
export function patchOf(changes: FileDiff[], project?: string | null): { text: string; missing: number } {
  const files = changes.flatMap((change) => filePatch(change, project) ?? []);
  const changed = files.filter((file) => file.hunks.length > 0 || file.isCreate || file.isDelete || file.isRename);
  // Git's own headers count from the top of the repository, and so skip the files of a project in a subfolder.
  // Only they can say "renamed" or "empty", though.
  const isGit = changed.some((file) => file.isRename || file.hunks.length === 0);
  const text = changed.map((file) => formatPatch({ ...file, isGit }, FILE_HEADERS_ONLY)).join('');
  return { text, missing: changes.length - files.length };
}
