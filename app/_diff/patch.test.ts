import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Scratch } from '../../e2e/support/scratch';
import { diffOf } from '../../proxy/audit/file-diff';
import { patchOf } from './patch';
import { shownOf } from './shown';

const recorded = (change, whole = true) => diffOf(change, { whole, limit: 200_000, file: change.path });

function apply(scratch, changes, folder = scratch.project) {
  const { text, missing } = patchOf(changes, folder);
  expect(missing).toBe(0);
  execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: folder, env: scratch.env, input: text });
}

test('git apply turns any text into any other, whatever the line endings', () => {
  using scratch = new Scratch();
  const piece = fc.constantFrom('a', 'b', '\n', '\n', '\r\n', '\r', '-- ', '++ ', '@@', '\\', '한', '\ufeff');
  const text = fc.array(piece, { maxLength: 40 }).map((pieces) => pieces.join(''));
  const path = join(scratch.project, 'file.txt');
  fc.assert(
    fc.property(text, text, fc.boolean(), (before, after, whole) => {
      fc.pre(before !== after);
      writeFileSync(path, before);
      apply(scratch, [recorded({ op: 'write', path, after }, whole)]);
      expect(readFileSync(path, 'utf8')).toBe(after);
    }),
    { numRuns: 60 },
  );
});

test('one patch creates, deletes, moves and changes files with awkward names', () => {
  using scratch = new Scratch();
  scratch.write({ 'old one.txt': 'old\n', 'from.txt': 'same\n', '설정 "a".txt': 'x\n', 'hollow.txt': '' });
  const at = (name) => join(scratch.project, name);
  apply(scratch, [
    recorded({ op: 'write', path: at('new/empty.txt'), after: '' }),
    recorded({ op: 'write', path: at('new/full one.txt'), after: 'full' }),
    recorded({ op: 'delete', path: at('old one.txt') }),
    recorded({ op: 'delete', path: at('hollow.txt') }),
    recorded({ op: 'move', path: at('from.txt'), to: at('to here.txt') }),
    recorded({ op: 'write', path: at('설정 "a".txt'), after: 'y\n' }),
  ]);
  const read = (name) => (existsSync(at(name)) ? readFileSync(at(name), 'utf8') : null);
  const names = [
    'new/empty.txt',
    'new/full one.txt',
    'old one.txt',
    'hollow.txt',
    'from.txt',
    'to here.txt',
    '설정 "a".txt',
  ];
  expect(names.map(read)).toEqual(['', 'full', null, null, null, 'same\n', 'y\n']);
});

test('a patch applies in a project that is a subfolder of its repository', () => {
  using scratch = new Scratch();
  scratch.write({ 'android/my build.txt': 'one\n' });
  const path = join(scratch.project, 'android/my build.txt');
  apply(scratch, [recorded({ op: 'write', path, after: 'two\n' })], join(scratch.project, 'android'));
  expect(readFileSync(path, 'utf8')).toBe('two\n');
});

test('a file that is rewritten altogether still gives a patch', () => {
  using scratch = new Scratch();
  const lines = (word) => Array.from({ length: 1500 }, (_, index) => `${word} ${index}`).join('\n');
  scratch.write({ 'big.txt': lines('old') });
  const path = join(scratch.project, 'big.txt');
  apply(scratch, [recorded({ op: 'write', path, after: lines('new') })]);
  expect(readFileSync(path, 'utf8')).toBe(lines('new'));
});

test('content that was not recorded as it is stays out of the patch', () => {
  const write = (path, after) => recorded({ op: 'write', path, before: null, after });
  const changes = [
    write('/p/.env', 'A=1\n'),
    write('/p/a.bin', '\0'),
    write('/p/a.sh', `use ghp_${'aB3'.repeat(12)}\n`),
  ];
  expect(patchOf(changes, '/p')).toEqual({ text: '', missing: 3 });
});

test('a Windows path becomes one that git reads', () => {
  const { text } = patchOf([{ op: 'modify', path: 'C:\\p\\app\\a.txt', before: 'a\n', after: 'b\n' }], 'C:\\p');
  expect(text).toContain('--- a/app/a.txt\n+++ b/app/a.txt\n');
});

test('line endings show only where they differ, and hidden characters always', () => {
  expect(shownOf({ before: 'a\r\n', after: 'b\r\n' })).toMatchObject({
    after: 'b\n',
    lineEndings: 'CRLF',
    hasHidden: false,
  });
  expect(shownOf({ before: 'a\r\n', after: 'a\n' })).toMatchObject({ before: 'a␍\n', lineEndings: 'CRLF → LF' });
  expect(shownOf({ patch: '@@ -1 +1 @@\n-a\r\n+b\r\n' }).lineEndings).toBe('CRLF');
  expect(shownOf({ before: '', after: 'a\u202e\rb\n' })).toMatchObject({
    after: 'a‹U+202E›‹U+000D›b\n',
    hasHidden: true,
  });
});
