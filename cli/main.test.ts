import { expect, test } from 'vitest';
import { openDatabase } from '../db/database';
import { Scratch } from '../e2e/support/scratch';

test('every command has a one-line lower-case summary, a description in sentences, and an example', async () => {
  using scratch = new Scratch();
  const seen = [];
  async function check(path) {
    const { code, stdout } = await scratch.cli([...path, '--help']);
    seen.push(path.join(' '));
    expect(code).toBe(0);
    expect(stdout).toMatch(/^Usage: acp-guard.*\n\n[A-Z](.+\n)*.*\.\n\n/);
    expect(stdout).toMatch(new RegExp(`\nExamples?:\n {2}acp-guard ${path.join(' ')}`));
    for (const line of /\nCommands:\n(.*?)\n\n/s.exec(stdout)?.[1].split('\n') ?? []) {
      expect(line).toMatch(/^ {2}[a-z].* {2}[a-z].*[^.]$/);
      const [name] = line.trim().split(' ');
      if (name !== 'help') await check([...path, name]);
    }
  }
  await check([]);
  expect(seen).toEqual(expect.arrayContaining(['run', 'import', 'token revoke']));
});

test.each([
  [['evnts'], 2, /Did you mean events/],
  [['events', '--limit', 'x\x1b[2J'], 2, /x\\u\{1b\}.*whole number/],
  [['token', 'create'], 2, /missing required argument 'name'/],
  [['token', 'revoke', 'x\x1b[2J'], 1, /"x\\u\{1b\}\[2J"/],
])('%j fails with one message, in which the input stays text', async (args, code, message) => {
  using scratch = new Scratch();
  const finished = await scratch.cli(args);
  expect(finished).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(message) });
  expect(finished.stderr).toMatch(/^acp-guard: /);
});

test('a fault of the database names its folder, without a stack', async () => {
  using scratch = new Scratch();
  using db = openDatabase(scratch.data);
  db.$client.exec('drop table tokens');
  const stderr = `acp-guard: Cannot use the database in ${scratch.data}: no such table: tokens.\n`;
  expect(await scratch.cli(['token', 'list'])).toEqual({ code: 1, stdout: '', stderr });
});
