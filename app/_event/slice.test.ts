import fc from 'fast-check';
import { expect, test } from 'vitest';
import { covers, MOST_ITEMS, merged } from './slice';

test('however far the user scrolls, a slice stays bounded, in order and without a hole', () => {
  const steps = fc.array(fc.constantFrom('top', 'bottom'), { maxLength: 30 });
  fc.assert(
    fc.property(steps, fc.constantFrom(1, -1), (edges, direction) => {
      let slice = { items: [{ position: 50_000 }], top: 50_000, bottom: 50_000 };
      for (const edge of edges) {
        const step = edge === 'top' ? -direction : direction;
        const page = Array.from({ length: 400 }, (_, index) => ({ position: slice[edge] + step * (index + 1) }));
        slice = merged({ ...slice, [edge]: page.at(-1).position }, page, edge, direction);
      }
      expect(slice.items.length).toBeLessThanOrEqual(MOST_ITEMS);
      expect(slice.items.every(({ position }, index) => position === slice.top + index * direction)).toBe(true);
      expect(slice.items.at(-1).position).toBe(slice.bottom);
      const positions = [slice.top - direction, slice.top, slice.bottom, slice.bottom + direction];
      expect(positions.map((position) => covers(slice, position, direction))).toEqual([false, true, true, false]);
    }),
    { numRuns: 30 },
  );
});
