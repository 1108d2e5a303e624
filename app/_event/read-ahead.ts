import { type Dispatch, type SetStateAction, useEffect, useEffectEvent, useRef, useState } from 'react';
import { type Direction, type Edge, merged, type Positioned, type Slice } from './slice';

/** More is read when the view comes this many rows near an edge. */
const LOOK_AHEAD = 40;

interface Source<Item> {
  direction: Direction;
  read: (position: number, edge: Edge) => Promise<{ items: Item[]; next: number | null }>;
  /** The indexes of the first and the last row in view. */
  inView: { startIndex: number; endIndex: number } | null;
}

/** Extends a slice as the view nears one of its edges. Gives the error that stopped it, and a way to try again. */
export function useReadAhead<Item extends Positioned>(
  [slice, setSlice]: [Slice<Item>, Dispatch<SetStateAction<Slice<Item>>>],
  { direction, read, inView }: Source<Item>,
): { error?: Error; retry: () => void } {
  const [error, setError] = useState<Error>();
  const reading = useRef(new Set<string>());

  const extend = useEffectEvent(async (edge: Edge, position: number): Promise<void> => {
    const key = `${edge} ${position}`;
    if (reading.current.has(key)) return;
    reading.current.add(key);
    try {
      const { items, next } = await read(position, edge);
      // The edge has moved if the slice was trimmed or replaced meanwhile.
      setSlice((now) => (now[edge] === position ? merged({ ...now, [edge]: next }, items, edge, direction) : now));
    } catch (failure) {
      setError(failure as Error);
    }
    reading.current.delete(key);
  });

  const top = (inView?.startIndex ?? 0) < LOOK_AHEAD ? slice.top : null;
  const bottom = slice.items.length - (inView?.endIndex ?? 0) < LOOK_AHEAD ? slice.bottom : null;
  useEffect(() => {
    if (error) return;
    if (top !== null) extend('top', top);
    if (bottom !== null) extend('bottom', bottom);
  }, [top, bottom, error]);

  return { error, retry: () => setError(undefined) };
}
