import { expect, test } from 'vitest';
import { spellHidden } from './hidden';

test.each([
  ['a\u202eb', 'a‹U+202E›b'],
  ['\u2066\u200b\ufeff', '‹U+2066›‹U+200B›‹U+FEFF›'],
  ['ls\u00a0-l\r', 'ls‹U+00A0›-l‹U+000D›'],
  ['\u001b[8m', '‹U+001B›[8m'],
  ['\u3164\u{e0041}', '‹U+3164›‹U+E0041›'],
  ['a\u200db\ufe0f', 'a‹U+200D›b‹U+FE0F›'],
  ['❤\ufe0f\ufe0f', '❤\ufe0f‹U+FE0F›'],
])('hidden characters are spelled out in %j', (text, shown) => {
  expect(spellHidden(text)).toBe(shown);
});

test('ordinary text is left alone', () => {
  const text = 'a b\tc\n빌드 é שלום ⚠️ 👩🏽‍💻';
  expect(spellHidden(text)).toBe(text);
});
