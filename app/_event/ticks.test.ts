import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ticksOf } from './ticks';

test('ticks fall on round local times, and the first names its day', () => {
  const at = (day, hour, minute = 0) => new Date(2026, 0, day, hour, minute).getTime();
  expect(ticksOf(at(5, 22, 10), at(6, 1, 30), 4).map(({ label }) => label)).toEqual(['Jan 5, 23:00', 'Jan 6', '01:00']);
});

test('any span has ticks within it, and no more than there is room for', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 2 ** 31 }), fc.integer({ min: 1, max: 20 }), (seconds, most) => {
      const [from, to] = [1e12, 1e12 + seconds * 1000];
      const ticks = ticksOf(from, to, most);
      expect(ticks.length).toBeLessThanOrEqual(most);
      expect(ticks.filter(({ time }) => time < from || time >= to)).toEqual([]);
    }),
  );
});
