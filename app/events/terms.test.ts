import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTime } from '../../db/search/parse';
import { toggled, valuesIn, withRange } from './terms';

test('a facet adds, turns round and removes its value, and keeps the rest as typed', () => {
  const included = toggled('"git  push" NOT kind:read', 'agent', 'claude', false);
  expect(included).toBe('"git  push" NOT kind:read agent:claude');
  expect(toggled(included, 'agent', 'gemini', false)).toContain('agent:claude,gemini');
  expect(toggled(included, 'agent', 'claude', true)).toBe('"git  push" NOT kind:read -agent:claude');
  expect(toggled(included, 'agent', 'claude', false)).toBe('"git  push" NOT kind:read');
});

test('any value stays one value', () => {
  const text = fc.string({ minLength: 1, unit: fc.constantFrom(...'a ,:"\\-한“') });
  fc.assert(
    fc.property(text, fc.boolean(), (value, negated) => {
      expect(valuesIn(toggled('x', 'project', value, negated), 'project', negated)).toEqual([value]);
    }),
  );
});

test('a dragged range replaces the period, to the millisecond', () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 2e9 }), fc.constantFrom(1, 1000, 60_000), (count, unit) => {
      const from = 1e12 + (count % 1e6) * unit - (1e12 % unit);
      const query = withRange('since:7d gradle', from, from + unit);
      const times = ['since', 'until'].flatMap((key) => valuesIn(query, key).map((text) => parseTime(text, 0)));
      expect(times).toEqual([from, from + unit]);
    }),
  );
});
