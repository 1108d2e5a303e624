// Edits to JSON with comments that touch only the characters they must, so that each has an exact inverse.
// jsonc-parser's own `modify` reformats neighbouring lines and drops the comments beside what it removes.
import { createScanner, getNodeValue, type Node, parseTree } from 'jsonc-parser';

const endOf = (node: Node): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, insert: string = ''): string =>
  text.slice(0, from) + insert + text.slice(to);
const lineEndOf = (text: string): string => /\r?\n/.exec(text)?.[0] ?? '\n';
/** Where the white space that ends at `offset` begins. */
const spaceBefore = (text: string, offset: number): number => text.slice(0, offset).trimEnd().length;
const startsLine = (text: string, offset: number): boolean =>
  text.slice(spaceBefore(text, offset), offset).includes('\n');

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}

/** Of duplicate keys the last counts, as it does for the file's readers. */
function nodeAt(text: string, path: string[]): Node | undefined {
  let node = parseTree(text.replace(/^\uFEFF/, ' '));
  for (const key of path) {
    node = node?.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
  }
  return node;
}

export function valueAt(text: string, path: string[]): unknown {
  const node = nodeAt(text, path);
  return node && getNodeValue(node);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Objects go one key a line if there is an `indent`; lists always stay on one line. */
function print(value: unknown, text: string, indent?: string): string {
  if (Array.isArray(value)) return `[${value.map((item) => print(item, text)).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const inner = indent === undefined ? undefined : indent + indentUnit(text);
  const fields = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${print(item, text, inner)}`);
  if (inner === undefined || fields.length === 0) return `{${fields.join(', ')}}`;
  const eol = lineEndOf(text);
  return `{${fields.map((field) => eol + inner + field).join(',')}${eol}${indent}}`;
}

const indentUnit = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

/** Replaces the value at `path`, or adds it as the last key of its object. */
export function setValue(text: string, path: string[], value: unknown): string {
  const existing = nodeAt(text, path);
  if (existing) return splice(text, existing.offset, endOf(existing), print(value, text));
  const eol = lineEndOf(text);
  const key = path.at(-1);
  if (key === undefined) return `${text}${/[^\n]$/.test(text) ? eol : ''}${print(value, text, '')}${eol}`;
  const object = nodeAt(text, path.slice(0, -1));
  if (object?.type !== 'object') return setValue(text, path.slice(0, -1), { [key]: value });

  const close = endOf(object) - 1;
  const at = spaceBefore(text, close);
  const last = object.children?.at(-1);
  const field = (indent?: string): string => `${JSON.stringify(key)}: ${print(value, text, indent)}`;
  if (!last) {
    const outer = indentAt(text, object.offset);
    const indent = outer + indentUnit(text);
    return splice(text, at, at, eol + indent + field(indent) + (startsLine(text, close) ? '' : eol + outer));
  }
  const indent = indentAt(text, last.offset);
  const ownLine = startsLine(text, last.offset) || startsLine(text, close);
  const added = ownLine ? eol + indent + field(indent) : ` ${field()}`;
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${added},`);
  return splice(splice(text, at, at, added), endOf(last), endOf(last), ',');
}

export function removeKey(text: string, path: string[]): string {
  const property = nodeAt(text, path)?.parent;
  const object = property?.parent;
  if (!property || !object?.children) return text;
  const inside = text.slice(object.offset + 1, property.offset) + text.slice(endOf(property), endOf(object) - 1);
  if (inside.trim() === '') return splice(text, object.offset, endOf(object), '{}');

  const previous = object.children[object.children.indexOf(property) - 1];
  const ownComma = commaAfter(text, property);
  const rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);
  // The line break before it may be what ends a comment, so it goes only if another follows.
  const keepBreak = startsLine(text, property.offset) && !/^[ \t]*\r?\n/.test(rest.slice(endOf(property)));
  const removed = splice(rest, keepBreak ? property.offset : spaceBefore(text, property.offset), endOf(property));
  const orphan = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  return orphan === undefined ? removed : splice(removed, orphan, orphan + 1);
}

export function renameKey(text: string, path: string[], name: string): string {
  const key = nodeAt(text, path)?.parent?.children?.[0];
  return key ? splice(text, key.offset, endOf(key), JSON.stringify(name)) : text;
}

/** Makes the list at `path` hold `words`. The items at its end that are already right stay as they are written. */
export function setWords(text: string, path: string[], words: string[]): string {
  const list = nodeAt(text, path);
  if (list?.type !== 'array') return setValue(text, path, words);
  const items = list.children ?? [];
  let kept = 0;
  while (kept < Math.min(items.length, words.length) && items.at(-1 - kept)?.value === words.at(-1 - kept)) kept++;
  const fresh = words.slice(0, words.length - kept).map((word) => JSON.stringify(word));

  const [first] = items;
  const last = items.at(-1);
  if (!first || !last) return splice(text, list.offset + 1, list.offset + 1, fresh.join(', '));
  const separator = startsLine(text, first.offset) ? `,${lineEndOf(text)}${indentAt(text, first.offset)}` : ', ';
  const firstKept = items[items.length - kept];
  if (firstKept) return splice(text, first.offset, firstKept.offset, fresh.map((word) => word + separator).join(''));
  const comma = fresh.length === 0 ? commaAfter(text, last) : undefined;
  return splice(text, first.offset, comma === undefined ? endOf(last) : comma + 1, fresh.join(separator));
}
