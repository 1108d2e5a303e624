/** Forgets the oldest entry of a map or a set that has grown past its limit. */
export function keepWithin<Key>(limit: number, entries: Map<Key, unknown> | Set<Key>): void {
  if (entries.size > limit) entries.delete(entries.keys().next().value as Key);
}
