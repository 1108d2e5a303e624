// ACP content as plain text.
import { fieldsOf, listOf, textOf } from './message';

/** A content block's text. Attachments are named, never copied. */
export function blockText(block: unknown): string {
  const { type, text, name, uri, resource } = fieldsOf(block);
  if (type === 'text') return textOf(text) ?? '';
  if (type === 'resource_link') return `@${textOf(name) ?? textOf(uri) ?? ''}`;
  if (type === 'resource') return `@${textOf(fieldsOf(resource).uri) ?? ''}`;
  return typeof type === 'string' ? `[${type}]` : '';
}

export function blocksText(blocks: unknown, separator: string): string {
  return listOf(blocks).map(blockText).join(separator);
}

/** The steps of a v1 `plan` or of a `plan_update`. */
export function planEntries(plan: unknown): { text: string; status: string }[] {
  const { entries, content } = fieldsOf(plan);
  if (typeof content === 'string') return [{ text: content, status: 'pending' }];
  return listOf(entries)
    .map(fieldsOf)
    .map((entry) => ({ text: textOf(entry.content) ?? '', status: textOf(entry.status) ?? 'pending' }));
}
