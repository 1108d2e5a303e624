// Unified diffs, made while the agent waits: the time goes with the size of the change, not of the file.
import { type StructuredPatchHunk, structuredPatch } from 'diff';

/** Finding the shortest diff takes time that grows with the square of this. */
const MOST_EDITS = 600;
const CONTEXT_LINES = 3;
/** More than the context, since among equal lines a change may be placed a little further out. */
const SPARE_LINES = 16;

/** How many characters two texts share, given a way to compare a run of them. */
function sharedLength(most: number, isSame: (from: number, to: number) => boolean): number {
  let length = 0;
  for (const step of [4096, 64, 1]) while (length + step <= most && isSame(length, length + step)) length += step;
  return length;
}

/** How many characters at the start and at the end, in whole lines, lie well away from any change. */
export function changedPart(before: string, after: string): { head: number; tail: number; linesAbove: number } {
  const most = Math.min(before.length, after.length);
  const fromEnd = (text: string, from: number, to: number): string => text.slice(text.length - to, text.length - from);
  let head = sharedLength(most, (from, to) => before.slice(from, to) === after.slice(from, to));
  let end =
    before.length - sharedLength(most - head, (from, to) => fromEnd(before, from, to) === fromEnd(after, from, to));
  for (let line = 0; line < SPARE_LINES; line++) {
    head = head < 2 ? 0 : before.lastIndexOf('\n', head - 2) + 1;
    end = before.indexOf('\n', end) + 1 || before.length;
  }
  let linesAbove = 0;
  for (let at = 0; at < head; at = before.indexOf('\n', at) + 1) linesAbove++;
  return { head, tail: before.length - end, linesAbove };
}

export function hunksOf(before: string, after: string): StructuredPatchHunk[] {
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
export function patchOf(
  hunks: StructuredPatchHunk[],
  linesAbove: number,
  limit: number,
): { patch: string; isComplete: boolean } {
  const range = (start: number, count: number): string => `${linesAbove + (count === 0 ? start - 1 : start)},${count}`;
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
