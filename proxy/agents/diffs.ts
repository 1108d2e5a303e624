// The diffs in a tool call's content: text pairs in ACP v1, a list of changes with a git patch in v2.
import { applyPatch, parsePatch, type StructuredPatch } from 'diff';
import { type Fields, fieldsOf, listOf, textOf } from '../acp/message';
import type { FileChange } from '../policy/action';
import { pathOf } from './actions';
import type { ToolContext } from './agent';
import { applyFragments } from './edits';

type Diff = Readonly<Fields>;

export function changesIn(content: unknown, context: ToolContext): FileChange[] {
  const diffs = listOf(content)
    .map(fieldsOf)
    .filter((block) => block.type === 'diff');
  // Codex sends one pair for each hunk.
  const pairs = new Map<string, Diff[]>();
  for (const diff of diffs) {
    const path = pathOf(diff.path, context);
    if (path !== undefined && !pairs.get(path)?.push(diff)) pairs.set(path, [diff]);
  }
  return [
    ...[...pairs].map(([path, ofFile]) => fromPairs(path, ofFile, context.readFile(path))),
    ...diffs.flatMap((diff) => fromList(diff, context)),
  ];
}

function fromPairs(path: string, pairs: Diff[], onDisk: string | null | undefined): FileChange {
  const first = pairs[0] as Diff;
  const meta = fieldsOf(first._meta);
  const [oldText, newText] = [textOf(first.oldText), textOf(first.newText)];
  if (meta.kind === 'delete') return { op: 'delete', path, before: onDisk ?? oldText };

  const gitPatch = textOf(fieldsOf(fieldsOf(fieldsOf(meta.jetbrains).air).diffPatch).text);
  if (gitPatch !== undefined) {
    const before = meta.kind === 'add' ? (onDisk ?? null) : onDisk;
    return { op: 'write', path, before, after: patched(meta.kind === 'add' ? null : before, patchesIn(gitPatch)[0]) };
  }

  // The protocol means whole files, but agents send fragments too. A call that is only reported has already run.
  const pending = typeof onDisk === 'string' && onDisk !== newText;
  const fragments = pairs.map((pair) => ({ from: pair.oldText ?? '', to: pair.newText }));
  const after = pending ? applyFragments(onDisk, fragments) : undefined;
  if (after !== undefined) return { op: 'write', path, before: onDisk, after };
  if (pending || pairs.length > 1) return { op: 'write', path, before: onDisk };
  return { op: 'write', path, before: oldText || null, after: newText };
}

function fromList(diff: Diff, context: ToolContext): FileChange[] {
  const patches = new Map(patchesIn(textOf(fieldsOf(diff.patch).text) ?? '').map((one) => [one.newFileName, one]));
  return listOf(diff.changes)
    .map(fieldsOf)
    .flatMap((change): FileChange[] => {
      const path = pathOf(change.path, context);
      if (path === undefined) return [];
      const source = pathOf(change.oldPath, context) ?? path;
      const onDisk = context.readFile(source);
      const hunks = patches.get(path);
      switch (change.operation) {
        case 'delete':
          return [{ op: 'delete', path, before: onDisk }];
        case 'add':
          return [{ op: 'write', path, before: onDisk ?? null, after: patched(null, hunks) }];
        case 'move':
          return [{ op: 'move', path: source, to: path, before: onDisk, after: patched(onDisk, hunks) }];
        default:
          return [
            {
              op: 'write',
              path,
              before: source === path ? onDisk : context.readFile(path),
              after: patched(onDisk, hunks),
            },
          ];
      }
    });
}

function patchesIn(text: string): StructuredPatch[] {
  try {
    return parsePatch(text);
  } catch {
    return [];
  }
}

function patched(before: string | null | undefined, hunks: StructuredPatch | undefined): string | undefined {
  return before === undefined || !hunks ? undefined : textOf(applyPatch(before ?? '', hunks));
}
