import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJsonc } from '../../proxy/policy/file';
import { removeKey, setValue, setWords } from './jsonc-edit';

const gap = fc.constantFrom('', ' ', '\n  ', '\r\n\t', ' /* a, } */ ', ' // b, ]\n');
const words = fc.array(fc.string(), { maxLength: 3 });

/** `items` between brackets, with any spacing and comments, and perhaps a trailing comma. */
const spaced = (open, items, close) =>
  fc.tuple(fc.array(gap, { minLength: 12, maxLength: 12 }), fc.boolean()).map(([gaps, trailing]) => {
    const body = items.map((item) => gaps.pop() + item + gaps.pop()).join(',');
    return `${open}${body}${trailing && body ? ',' : ''}${gaps.pop()}${close}`;
  });
const objects = fc.subarray(['a', 'b', 'c']).chain((keys) =>
  spaced(
    '{',
    keys.map((key) => `"${key}": 1`),
    '}',
  ),
);
const lists = words.chain((items) =>
  spaced(
    '[',
    items.map((item) => JSON.stringify(item)),
    ']',
  ),
);

const read = (text) => parseJsonc(text, 'file') as object;
const comments = (text) => text.match(/\/\* a|\/\/ b/g);

test('adding and removing keys changes only those keys, and loses no comment', () => {
  fc.assert(
    fc.property(objects, words, fc.constantFrom('a', 'b', 'c'), (text, args, key) => {
      const added = setValue(text, ['new', 'args'], args);
      expect(read(added)).toEqual({ ...read(text), new: { args } });
      expect(read(removeKey(added, ['new']))).toEqual(read(text));
      const removed = removeKey(added, [key]);
      expect(read(removed)).toEqual({ ...read(added), [key]: undefined });
      expect(comments(removed)).toEqual(comments(text));
    }),
    { numRuns: 500 },
  );
});

test('words put before a list come out again to the byte', () => {
  fc.assert(
    fc.property(lists, words, (list, prefix) => {
      const text = `{"args": ${list}}`;
      const { args } = read(text) as { args: string[] };
      const wrapped = setWords(text, ['args'], [...prefix, ...args]);
      expect(read(wrapped)).toEqual({ args: [...prefix, ...args] });
      expect(setWords(wrapped, ['args'], args)).toBe(text);
    }),
    { numRuns: 500 },
  );
});

test('of duplicate keys, the one that counts is edited', () => {
  expect(setValue('{"a": 1, "a": 2}', ['a'], 3)).toBe('{"a": 1, "a": 3}');
});
