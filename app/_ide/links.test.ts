import { expect, test } from 'vitest';
import { linkTo, productFor } from './links';

const place = { path: '/work/my app/src/a&b#.kt', line: 12, project: '/work/my app' };

test.each([
  ['idea', false, 'idea://open?file=/work/my%20app/src/a%26b%23.kt&line=12'],
  ['idea', true, 'jetbrains://idea/navigate/reference?project=my%20app&path=src/a%26b%23.kt:11'],
  ['studio', false, 'jetbrains://studio/navigate/reference?project=my%20app&path=src/a%26b%23.kt:11'],
  ['zed', true, 'zed://file/work/my%20app/src/a%26b%23.kt:12'],
] as const)('%s, with Toolbox %s', (product, toolbox, link) => {
  expect(linkTo(place, product, toolbox)).toBe(link);
});

test('a relative path starts at the project, on Windows too', () => {
  expect(linkTo({ path: 'src\\a.ts', project: 'C:\\app' }, 'webstorm', false)).toBe(
    'webstorm://open?file=C%3A/app/src/a.ts',
  );
});

test.each(['a.ts', '\\\\server\\share\\a.ts', '//server/a.ts'])('%s gets no link', (path) => {
  expect(linkTo({ path }, 'idea', false)).toBeUndefined();
});

test('broken text in a path does not throw', () => {
  expect(linkTo({ path: '/a\ud800' }, 'zed', false)).toBe('zed://file/a%EF%BF%BD');
});

test("the remembered choice comes before the session's IDE", () => {
  expect(productFor('zed', 'WebStorm 2026.1')).toBe('zed');
  expect(productFor(null, 'JetBrains.Android Studio')).toBe('studio');
  expect(productFor('constructor', null)).toBe('idea');
});
