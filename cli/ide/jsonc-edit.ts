// The edits to JSON with comments that only `setup` needs. Each touches no more characters than it must.
import { getNodeValue, type Node, parseTree } from 'jsonc-parser';
import { commaAfter, endOf, indentAt, lineBreak, memberOf, setInJsonc, splice } from '../../server/policy/jsonc';

function nodeAt(text: string, path: string[]): Node | undefined {
  return path.reduce((node, key) => node && memberOf(node, key)?.children?.[1], parseTree(text));
}

export function valueAt(text: string, path: string[]): unknown {
  const node = nodeAt(text, path);
  return node && getNodeValue(node);
}

export const removeKey = (text: string, path: string[]): string => setInJsonc(text, path, undefined);

export function renameKey(text: string, path: string[], name: string): string {
  const key = nodeAt(text, path)?.parent?.children?.[0];
  return key ? splice(text, key.offset, endOf(key), JSON.stringify(name)) : text;
}

/** Makes the list at `path` hold `words`. The items at its end that are already right stay as they are written. */
export function setWords(text: string, path: string[], words: string[]): string {
  const list = nodeAt(text, path);
  if (list?.type !== 'array') return setInJsonc(text, path, words);
  const items = list.children ?? [];
  let kept = 0;
  while (kept < Math.min(items.length, words.length) && items.at(-1 - kept)?.value === words.at(-1 - kept)) kept++;
  const fresh = words.slice(0, words.length - kept).map((word) => JSON.stringify(word));

  const [first] = items;
  const last = items.at(-1);
  if (!first || !last) return splice(text, list.offset + 1, list.offset + 1, fresh.join(', '));
  const separator = text.slice(list.offset, first.offset).includes('\n')
    ? `,${lineBreak(text)}${indentAt(text, first.offset)}`
    : ', ';
  const firstKept = items[items.length - kept];
  if (firstKept) return splice(text, first.offset, firstKept.offset, fresh.map((word) => word + separator).join(''));
  const comma = fresh.length === 0 ? commaAfter(text, last) : undefined;
  return splice(text, first.offset, comma === undefined ? endOf(last) : comma + 1, fresh.join(separator));
}
