import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJsonc } from '../../proxy/policy/file';
import { setWords } from './jsonc-edit';

const gap = fc.constantFrom('', ' ', '\n  ', '\r\n\t', ' /* a, } */ ', ' // b, ]\n');
const words = fc.array(fc.string(), { maxLength: 3 });

/** `items` between brackets, with any spacing and comments, and perhaps a trailing comma. */
const spaced = (open, items, close) =>
  fc.tuple(fc.array(gap, { minLength: 12, maxLength: 12 }), fc.boolean()).map(([gaps, trailing]) => {
    const body = items.map((item) => gaps.pop() + item + gaps.pop()).join(',');
    return `${open}${body}${trailing && body ? ',' : ''}${gaps.pop()}${close}`;
  });
const lists = words.chain((items) =>
  spaced(
    '[',
    items.map((item) => JSON.stringify(item)),
    ']',
  ),
);

const read = (text) => parseJsonc(text, 'file') as object;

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
