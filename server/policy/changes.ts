// What differs between two policies, as data and in words.
import { isDeepStrictEqual } from 'node:util';
import type { PolicyChange } from '../../db/schema/policy';

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function missingFrom(list: unknown[], items: unknown[]): unknown[] {
  const present = new Set(list.map((item) => JSON.stringify(item)));
  return items.filter((item) => !present.has(JSON.stringify(item)));
}

export function changesBetween(from: unknown, to: unknown, path: string[] = []): PolicyChange[] {
  if (isDeepStrictEqual(from, to)) return [];
  if (isObject(from) && isObject(to)) {
    return Object.keys({ ...from, ...to }).flatMap((key) => changesBetween(from[key], to[key], [...path, key]));
  }
  const key = path.join('.');
  if (Array.isArray(from) && Array.isArray(to)) {
    const changes = [
      ...missingFrom(to, from).map((item) => ({ key, item: true, from: JSON.stringify(item) })),
      ...missingFrom(from, to).map((item) => ({ key, item: true, to: JSON.stringify(item) })),
    ];
    // Without additions or removals, the order changed: show both lists whole.
    if (changes.length > 0) return changes;
  }
  return [{ key, from: JSON.stringify(from), to: JSON.stringify(to) }];
}

export function describeChange({ key, item, from, to }: PolicyChange): string {
  if (item) return to ? `${key}: added ${to}` : `${key}: removed ${from}`;
  return `${key}: ${from ?? 'unset'} → ${to ?? 'unset'}`;
}
