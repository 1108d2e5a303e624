// Applies the fragments that edit tools send, so that a write is known by the whole file before and after.
import { type Fields, fieldsOf, listOf, textOf } from '../acp/message';
import type { Action } from '../policy/action';
import { rewrite } from './actions';
import type { ToolContext } from './agent';

export interface Fragment {
  from: unknown;
  to: unknown;
  all?: unknown;
}

export function edit(file: unknown, fragments: Fragment[], context: ToolContext): Action | undefined {
  return rewrite(file, context, (before) => applyFragments(before, fragments));
}

/** Undefined if a fragment does not fit: an agent may match more loosely, and a guess would be shown as fact. */
export function applyFragments(before: string | null | undefined, fragments: Fragment[]): string | undefined {
  if (before === undefined) return undefined;
  let text = before ?? '';
  for (const { from, to, all } of fragments) {
    if (typeof from !== 'string' || typeof to !== 'string') return undefined;
    if (from === '') {
      text = to;
      continue;
    }
    // Models write LF, and agents keep the file's own line endings.
    const crlf = text.includes('\r\n') && text.includes(withCrlf(from));
    const [old, fresh] = crlf ? [withCrlf(from), withCrlf(to)] : [from, to];
    if (!text.includes(old)) return undefined;
    text = all === true ? text.replaceAll(old, () => fresh) : text.replace(old, () => fresh);
  }
  return text;
}

export function withCrlf(text: string): string {
  return text.replace(/\r?\n/g, '\r\n');
}

/** Replaces, inserts or deletes one cell of a Jupyter notebook, and writes it out as Claude does. */
export function editNotebook(before: string | null | undefined, input: Readonly<Fields>): string | undefined {
  let notebook: Readonly<Fields>;
  try {
    notebook = fieldsOf(JSON.parse(before ?? ''));
  } catch {
    return undefined;
  }
  const cells = listOf(notebook.cells).map(fieldsOf);
  const id = textOf(input.cell_id) ?? '';
  const byId = cells.findIndex((cell) => cell.id === id);
  const index = byId === -1 ? Number(/^cell-(\d+)$/.exec(id)?.[1] ?? -1) : byId;
  const cell = cells[index];
  const type = textOf(input.cell_type) ?? (input.edit_mode === 'insert' ? 'code' : cell?.cell_type);
  const fresh = {
    cell_type: type,
    source: input.new_source,
    ...(type === 'code' && { execution_count: null, outputs: [] }),
  };

  if (input.edit_mode === 'insert' && (cell || id === '')) cells.splice(index + 1, 0, { ...fresh, metadata: {} });
  else if (!cell) return undefined;
  else if (input.edit_mode === 'delete') cells.splice(index, 1);
  else cells[index] = { ...cell, ...fresh };
  return JSON.stringify({ ...notebook, cells }, null, 1);
}
