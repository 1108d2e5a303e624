// A stretch of an endless list of events. It grows towards where the user scrolls, and drops what is far behind.

export type Edge = 'top' | 'bottom';

export interface Slice<Item> {
  items: Item[];
  /** The position beyond which there is more, or null at the list's true end. */
  top: number | null;
  bottom: number | null;
}

export interface Positioned {
  position: number;
}

/** 1 for oldest first, -1 for newest first. */
export type Direction = 1 | -1;

export const MOST_ITEMS = 1500;

/** Adds or replaces items, and trims the side away from `edge`. */
export function merged<Item extends Positioned>(
  slice: Slice<Item>,
  fresh: Item[],
  edge: Edge,
  direction: Direction,
): Slice<Item> {
  const byPosition = new Map([...slice.items, ...fresh].map((item) => [item.position, item]));
  const all = [...byPosition.values()].sort((a, b) => direction * (a.position - b.position));
  if (all.length <= MOST_ITEMS) return { ...slice, items: all };
  const items = edge === 'top' ? all.slice(0, MOST_ITEMS) : all.slice(-MOST_ITEMS);
  return edge === 'top'
    ? { ...slice, items, bottom: items.at(-1)?.position ?? null }
    : { ...slice, items, top: items[0]?.position ?? null };
}

/** Whether a position lies between the slice's edges. */
export function covers({ top, bottom }: Slice<unknown>, position: number, direction: Direction): boolean {
  return (
    (top === null || direction * (position - top) >= 0) && (bottom === null || direction * (bottom - position) >= 0)
  );
}
