import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePolicy } from './file';

test('choices read the same in any letter case, and other text stays as it is', () => {
  const text = (preset, decision, set) =>
    JSON.stringify({ preset, paths: [{ pattern: 'Docs/', write: decision }], sandbox: { allowedSets: [set] } });
  const words = ['strict', 'ask', 'git'];
  const expected = parsePolicy(text(...words));
  expect(expected.paths[0].pattern).toBe('Docs/');
  fc.assert(
    fc.property(fc.tuple(...words.map((word) => fc.mixedCase(fc.constant(word)))), (typed) => {
      expect(parsePolicy(text(...typed))).toEqual(expected);
    }),
  );
});

test.each([
  ['{"preset": "Strikt"}', 'preset: '],
  ['{"preset": "Strict", "paths": [{"pattern": "a", "read": 1}]}', 'paths.0.read: '],
  ['{"commands": [{"id": "a", "program": "b"}]}', 'commands.0.decision: '],
  ['{"presets": "strict"}', '"presets"'],
  ['{\r\n  // why\r\n  "preset" "strict"\r\n}', 'line 3, column 12'],
])('%j is refused, naming %s', (text, cause) => {
  expect(() => parsePolicy(text)).toThrow(cause);
});
