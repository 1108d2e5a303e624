import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJsonc } from '../../proxy/policy/file';
import { APPEND, setInJsonc } from './jsonc';

test.each([
  ['starts an empty file', '', ['preset'], 'strict', '{\n  "preset": "strict"\n}\n'],
  ['keeps a file of comments', '// ours', ['a'], 1, '// ours\n{\n  "a": 1\n}\n'],
  ['replaces a value only', '{ "a": 1 /* why */ }', ['a'], 2, '{ "a": 2 /* why */ }'],
  ['leaves a comment beside its key', '{\n\t"a": 1 // why\n}', ['b'], 2, '{\n\t"a": 1, // why\n\t"b": 2\n}'],
  ['follows trailing commas and CRLF', '{\r\n  "a": 1,\r\n}', ['b'], 2, '{\r\n  "a": 1,\r\n  "b": 2,\r\n}'],
  ['keeps a list on its line', '{"a": ["x"]}', ['a', APPEND], 'y', '{"a": ["x", "y"]}'],
  ['removes the last item of a one-line list', '{"a": ["x", "y"]}', ['a', 1], undefined, '{"a": ["x"]}'],
  ['removes the first item of a one-line list', '{"a": ["x", "y"]}', ['a', 0], undefined, '{"a": ["y"]}'],
  ['keeps the comment of a neighbour', '{\n  "a": 1, // why\n  "b": 2\n}', ['b'], undefined, '{\n  "a": 1 // why\n}'],
  ['closes up what it empties', '{"a": [\n  1\n]}', ['a', 0], undefined, '{"a": []}'],
  ['sets the duplicate that counts', '{"a": 1, "a": 2}', ['a'], 3, '{"a": 1, "a": 3}'],
  ['removes every duplicate', '{"a": 1, "a": 2}', ['a'], undefined, '{}'],
])('%s', (_name, text, path, value, expected) => {
  expect(setInJsonc(text, path, value)).toBe(expected);
});

test('any edit of any layout gives the intended value and keeps every comment', () => {
  const gaps = fc.infiniteStream(fc.constantFrom('', ' ', '\n', '\r\n\t', ' /* note, */ ', ' // note,\n'));
  fc.assert(
    fc.property(
      fc.array(fc.nat(9), { maxLength: 4 }),
      gaps,
      fc.boolean(),
      fc.integer({ min: APPEND, max: 3 }),
      fc.option(fc.constantFrom('x', { deep: [1] }), { nil: undefined }),
      fc.boolean(),
      (items, stream, trailingComma, index, value, asList) => {
        fc.pre(index < items.length);
        const gap = () => stream.next().value;
        const members = items.map((item, at) => `${gap()}${asList ? '' : `"k${at}": `}${item}${gap()}`);
        const inside = `${members.join(',')}${trailingComma && items.length ? ',' : ''}${gap()}`;
        const text = `{${gap()}"it": ${asList ? `[${inside}]` : `{${inside}}`}${gap()}}`;

        const entries = items.map((item, at) => [`k${at}`, item]);
        const added = value === undefined ? [] : [[`k${index}`, value]];
        const wanted = index === APPEND ? [...entries, ...added] : entries.toSpliced(index, 1, ...added);
        const edited = setInJsonc(text, ['it', asList ? index : `k${index}`], value);

        expect(parseJsonc(edited, 'test')).toEqual({
          it: asList ? wanted.map(([, item]) => item) : Object.fromEntries(wanted),
        });
        expect(edited.split('note,').length).toBe(text.split('note,').length);
      },
    ),
    { numRuns: 1000 },
  );
});
