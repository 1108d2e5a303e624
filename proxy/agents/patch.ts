// The `*** Begin Patch` format of Codex, which OpenCode and JetBrains IDEs take too.
import type { Action, FileChange } from '../policy/action';
import { absolute, writes } from './actions';
import type { ToolContext } from './agent';
import { withCrlf } from './edits';

interface Section {
  verb: string;
  path: string;
  to?: string;
  lines: string[];
}

interface Hunk {
  /** A line after which the hunk is looked for. */
  anchor: string;
  old: string[];
  fresh: string[];
  atEnd?: boolean;
}

export function patch(text: unknown, context: ToolContext): Action | undefined {
  if (typeof text !== 'string') return undefined;
  // One patch may touch a file twice.
  const patched = new Map<string, string | null | undefined>();
  const changes = sectionsOf(text, context).map(({ verb, path, to, lines }): FileChange => {
    const before = patched.has(path) ? patched.get(path) : context.readFile(path);
    patched.set(path, null);
    if (verb === 'Delete') return { op: 'delete', path, before };
    const after = verb === 'Add' ? added(lines) : applyHunks(before, hunksOf(lines));
    patched.set(to ?? path, after);
    return to === undefined ? { op: 'write', path, before, after } : { op: 'move', path, to, before, after };
  });
  return writes(changes);
}

/** Headers count wherever the most lenient of the three parsers would see one, so no file goes unjudged. */
function sectionsOf(text: string, context: ToolContext): Section[] {
  const sections: Section[] = [];
  let open: Section | undefined;
  for (const line of text.split(/\r?\n/)) {
    const [, verb, path] = /^\*\*\* (?:(Add|Update|Delete) File|Move to):(.+)$/s.exec(line.trim()) ?? [];
    if (path === undefined) {
      if (line.trimEnd() === '*** End Patch') open = undefined;
      open?.lines.push(line);
    } else if (verb) {
      open = { verb, path: absolute(path.trim(), context), lines: [] };
      sections.push(open);
    } else if (open) open.to ??= absolute(path.trim(), context);
  }
  return sections;
}

function added(lines: string[]): string {
  return lines.map((line) => (line.startsWith('+') ? `${line.slice(1)}\n` : '')).join('');
}

function hunksOf(lines: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of lines) {
    const header = line.startsWith('@@');
    if (header || hunks.length === 0) hunks.push({ anchor: header ? line.slice(2).trim() : '', old: [], fresh: [] });
    const hunk = hunks.at(-1) as Hunk;
    if (line.trimEnd() === '*** End of File') hunk.atEnd = true;
    else if (!header) {
      if (line[0] !== '+') hunk.old.push(line.slice(1));
      if (line[0] !== '-') hunk.fresh.push(line.slice(1));
    }
  }
  return hunks;
}

function applyHunks(before: string | null | undefined, hunks: Hunk[]): string | undefined {
  if (typeof before !== 'string') return undefined;
  if (hunks.length === 0) return before;
  const lines = before.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  const parts: string[][] = [];
  const appended: string[][] = [];
  let copied = 0;
  let from = 0;
  for (let { anchor, old, fresh, atEnd } of hunks) {
    if (anchor) {
      from = seek(lines, [anchor], from) + 1;
      if (from === 0) return undefined;
    }
    if (old.length === 0) {
      appended.push(fresh);
      continue;
    }
    let at = seek(lines, old, atEnd ? Math.max(from, lines.length - old.length) : from);
    if (at === -1 && old.at(-1) === '') {
      // The blank line stood for the end of the file.
      [old, fresh] = [old.slice(0, -1), fresh.at(-1) === '' ? fresh.slice(0, -1) : fresh];
      at = seek(lines, old, from);
    }
    if (at === -1) return undefined;
    parts.push(lines.slice(copied, at), fresh);
    copied = from = at + old.length;
  }
  const after = [...parts, lines.slice(copied), ...appended]
    .flat()
    .map((line) => `${line}\n`)
    .join('');
  return before.includes('\r\n') ? withCrlf(after) : after;
}

const LOOSENINGS = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim()];

function seek(lines: string[], wanted: string[], from: number): number {
  for (const loosen of LOOSENINGS) {
    const loose = wanted.map(loosen);
    for (let at = from; at + loose.length <= lines.length; at++) {
      if (loose.every((line, offset) => line === loosen(lines[at + offset] as string))) return at;
    }
  }
  return -1;
}
